#include "promql/compose.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>

#include "promql/inspect.h"
#include "promql/local_expr.h"
#include "promql/write.h"
#include "series/error.h"

namespace foresail {
namespace {

void AddMatchers(const Selection& selection, std::vector<Matcher>& matchers) {
  for (const auto& [name, value] : selection) matchers.emplace_back(Matcher::Type::kEqual, name, value);
}

std::string Write(const LocalExpr& expr) {
  std::string text = WriteSelector(expr.matchers);
  if (expr.function != RangeFunction::kNone) {
    text = fmt::format("{}({}[{}])", expr.function == RangeFunction::kRate ? "rate" : "increase", text,
                       FormatDuration(expr.range));
  }
  if (expr.aggregation == LocalExpr::Aggregation::kNone) return text;
  const char* aggregation = std::array{"", "sum", "avg", "min", "max"}[static_cast<std::size_t>(expr.aggregation)];
  return WriteAggregation(aggregation, expr.grouping, text);
}

bool Keeps(const LocalExpr& expr, const std::string& label) {
  return expr.aggregation == LocalExpr::Aggregation::kNone || expr.grouping.Keeps(label);
}

// PromQL has no literal for a series with labels.
std::string SeriesWith(const Selection& selection) {
  std::string series = "vector(1)";
  for (const auto& [name, value] : selection) {
    std::string replacement = value;
    RE2::GlobalReplace(&replacement, R"(\$)", "$$");
    series = fmt::format(R"(label_replace({}, {}, {}, "", ""))", series, QuotePromql(name), QuotePromql(replacement));
  }
  return series;
}

}  // namespace

LabelNames NamesIn(const Selection& selection) {
  LabelNames names;
  for (const auto& [name, value] : selection) names.insert(name);
  return names;
}

std::string Selector(std::string_view metric, std::span<const Matcher> matchers) {
  std::vector<Matcher> all(matchers.begin(), matchers.end());
  if (!metric.empty())
    all.emplace(all.begin(), Matcher::Type::kEqual, std::string(kMetricNameLabel), std::string(metric));
  return WriteSelector(all);
}

std::string Selector(std::string_view metric, const Selection& selection) {
  std::vector<Matcher> matchers;
  AddMatchers(selection, matchers);
  return Selector(metric, matchers);
}

std::string Operand(const std::string& expr) {
  if (const std::optional<LocalExpr> local = ParseLocalExpr(Tokenize(expr))) return Write(*local);
  const bool may_end_in_comment = expr.find('#') != std::string::npos;
  return fmt::format("{}({}{})", ShapeOf(expr).is_scalar ? "vector" : "", expr, may_end_in_comment ? "\n" : "");
}

std::string Matching(const std::string& expr, const LabelNames& labels, const std::string& other) {
  return fmt::format("({} and on {} {})", Operand(expr), WriteLabelList(std::vector(labels.begin(), labels.end())),
                     other);
}

std::string Narrow(const std::string& expr, Selection selection) {
  std::optional<LocalExpr> local = ParseLocalExpr(Tokenize(expr));
  const ExprShape shape = ShapeOf(expr);
  const auto is_kept = [&](const auto& label) {
    return local ? Keeps(*local, label.first) : shape.labels && shape.labels->contains(label.first);
  };
  std::erase_if(selection, [&](const auto& label) {
    return is_kept(label) && !label.second.empty() && shape.pinned.Get(label.first) == label.second;
  });
  if (selection.empty()) return Operand(expr);
  if (!local || !std::all_of(selection.begin(), selection.end(), is_kept)) {
    return Matching(expr, NamesIn(selection), SeriesWith(selection));
  }
  AddMatchers(selection, local->matchers);
  return Write(*local);
}

std::string WithLabels(std::string expr, const Selection& labels) {
  for (const auto& [name, value] : labels)
    expr = fmt::format(R"(label_replace({}, {}, {}, "", ""))", expr, QuotePromql(name), QuotePromql(value));
  return expr;
}

std::string WithMatcher(const std::string& expr, const Matcher& matcher) {
  std::optional<Expr> tree = TryToParse(expr);
  if (!tree) throw InputError(fmt::format("{} cannot be added to the query {}", WriteSelector({&matcher, 1}), expr));
  for (std::vector<Expr*> left{&*tree}; !left.empty();) {
    Expr& next = *left.back();
    left.pop_back();
    if (next.kind == Expr::Kind::kSelector) next.matchers.push_back(matcher);
    for (Expr& operand : next.operands) left.push_back(&operand);
  }
  return WriteExpr(*tree);
}

}  // namespace foresail
