#include "promql/pod_join.h"

#include <re2/re2.h>

#include "promql/arithmetic.h"
#include "promql/inspect.h"
#include "promql/sampling.h"
#include "series/error.h"

namespace foresail {
namespace {

using enum Expr::Kind;

bool NamesPods(const Matcher& matcher) { return matcher.name() == "pod" && !matcher.Matches(""); }

// It sets a constant, as label_replace(v, "deployment", "web", "", "") does, or the first part that a regex captures.
bool ReplacesPlainly(const Expr& expr) {
  const std::vector<Expr>& arguments = expr.operands;
  const auto is_string = [](const Expr& one) { return one.kind == kString; };
  if (!expr.Is(kCall, {"label_replace"}) || arguments.size() != 5 ||
      !std::all_of(arguments.begin() + 1, arguments.end(), is_string) || arguments[1].text.empty())
    return false;
  if (arguments[2].text == "$1") return RE2(arguments[4].text, RE2::Quiet).NumberOfCapturingGroups() >= 1;
  return arguments[2].text.find('$') == std::string::npos && arguments[3].text.empty() && arguments[4].text.empty();
}

bool IsComputable(const Expr& expr);

bool IsComputableOperation(const Expr& expr) {
  const Expr& left = expr.operands[0];
  const Expr& right = expr.operands[1];
  const Pairing& pairing = expr.pairing;
  if (pairing.gives_bool || pairing.many == Pairing::Many::kRight) return false;
  const bool is_arithmetic = expr.Is(kBinary, {"+", "-", "*", "/", "^"});
  if (ConstantOf(right)) {
    return pairing.IsPlain() && (is_arithmetic || expr.Is(kBinary, {"==", "!=", "<", "<=", ">", ">="})) &&
           IsComputable(left);
  }
  if (ConstantOf(left)) return pairing.IsPlain() && is_arithmetic && IsComputable(right);
  const bool is_set = expr.Is(kBinary, {"and", "or", "unless"}) && pairing.many == Pairing::Many::kNeither;
  return (is_arithmetic || is_set) && IsComputable(left) && IsComputable(right);
}

bool IsComputable(const Expr& expr) {
  if (const std::optional<Sampling> sampling = SamplingOf(expr)) {
    return std::any_of(sampling->matchers.begin(), sampling->matchers.end(), NamesPods);
  }
  if (expr.kind == kBinary) return IsComputableOperation(expr);
  const bool aggregates = expr.Is(kAggregation, {"sum", "avg", "min", "max", "count"}) && expr.operands.size() == 1;
  return (aggregates || ReplacesPlainly(expr)) && IsComputable(expr.operands.front());
}

bool Joins(const Expr& expr) {
  return expr.kind == kBinary && std::none_of(expr.operands.begin(), expr.operands.end(), IsScalar);
}

// The labels that it groups, pairs or copies by.
void CollectNamedLabels(const Expr& expr, std::vector<std::string>& names) {
  for (const auto* named : {&expr.grouping.labels, &expr.pairing.labels.labels, &expr.pairing.copied}) {
    names.insert(names.end(), named->begin(), named->end());
  }
  if (ReplacesPlainly(expr)) names.push_back(expr.operands[3].text);
  for (const Expr& operand : expr.operands) CollectNamedLabels(operand, names);
}

// Whether its result may have labels of a selector that no `by` has picked.
bool PassesOnAnyLabel(const Expr& expr) {
  if (expr.kind == kAggregation && !expr.grouping.without) return false;
  return expr.kind == kSelector || std::ranges::any_of(expr.operands, PassesOnAnyLabel);
}

// Whether it groups or pairs series by such labels.
bool GoesByAnyLabel(const Expr& expr) {
  const bool by_the_rest = expr.grouping.without || (Joins(expr) && expr.pairing.labels.without);
  return by_the_rest && PassesOnAnyLabel(expr);
}

}  // namespace

Grouping LabelsReadBy(const Expr& join) {
  if (PassesOnAnyLabel(join) || join.Contains(GoesByAnyLabel)) return {.without = true};
  Grouping named;
  CollectNamedLabels(join, named.labels);
  return named;
}

std::optional<Expr> ParsePodJoin(std::string_view expr) try {
  std::optional<Expr> tree = TryToParse(expr);
  return tree && tree->Contains(Joins) && IsComputable(*tree) ? std::move(tree) : std::nullopt;
} catch (const InputError&) {
  return std::nullopt;  // The server will say what is wrong with it.
}

}  // namespace foresail
