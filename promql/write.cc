#include "promql/write.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <array>

namespace foresail {
namespace {

using enum Expr::Kind;

// Only Prometheus 3 has other names than the classic ones, and reads them in quotes.
std::string WriteLabelName(const std::string& name) {
  static const RE2 classic(R"([a-zA-Z_]\w*)");
  return RE2::FullMatch(name, classic) ? name : QuotePromql(name);
}

bool CanStandInFront(const Matcher& matcher) {
  static const RE2 classic(R"([a-zA-Z_:][\w:]*)");
  return matcher.name() == kMetricNameLabel && matcher.type() == Matcher::Type::kEqual &&
         RE2::FullMatch(matcher.value(), classic) && !IsKeyword(matcher.value());
}

std::string WriteOperand(const Expr& expr) {
  return expr.kind == kBinary || expr.kind == kNegation ? "(" + WriteExpr(expr) + ")" : WriteExpr(expr);
}

std::string WriteArguments(const Expr& expr) {
  std::vector<std::string> written(expr.operands.size());
  std::transform(expr.operands.begin(), expr.operands.end(), written.begin(), WriteExpr);
  return fmt::to_string(fmt::join(written, ", "));
}

std::string WritePairing(const Pairing& pairing) {
  const bool groups = pairing.many != Pairing::Many::kNeither;
  std::string text = pairing.gives_bool ? " bool" : "";
  if (groups || !pairing.labels.without || !pairing.labels.labels.empty()) {
    text += (pairing.labels.without ? " ignoring " : " on ") + WriteLabelList(pairing.labels.labels);
  }
  if (!groups) return text;
  return text + (pairing.many == Pairing::Many::kLeft ? " group_left " : " group_right ") +
         WriteLabelList(pairing.copied);
}

}  // namespace

std::string WriteExpr(const Expr& expr) {
  const std::string suffixes = (expr.range.empty() ? "" : "[" + expr.range + "]") + expr.modifiers;
  switch (expr.kind) {
    case kNumber:
      return expr.text;
    case kString:
      return QuotePromql(expr.text);
    case kSelector:
      return WriteSelector(expr.matchers) + suffixes;
    case kSubquery:
      return fmt::format("({}){}", WriteArguments(expr), suffixes);
    case kCall:
      return fmt::format("{}({})", expr.text, WriteArguments(expr));
    case kAggregation:
      return WriteAggregation(expr.text, expr.grouping, WriteArguments(expr));
    case kBinary:
      return fmt::format("{} {}{} {}", WriteOperand(expr.operands[0]), expr.text, WritePairing(expr.pairing),
                         WriteOperand(expr.operands[1]));
    case kNegation:
      return expr.text + WriteOperand(expr.operands[0]);
  }
  return {};
}

std::string WriteSelector(std::span<const Matcher> matchers) {
  constexpr std::array kOperators{"=", "!=", "=~", "!~"};
  const auto names =
      std::count_if(matchers.begin(), matchers.end(), [](const Matcher& m) { return m.name() == kMetricNameLabel; });
  std::string metric;
  std::vector<std::string> conditions;
  for (const Matcher& matcher : matchers) {
    if (names == 1 && CanStandInFront(matcher)) {
      metric = matcher.value();
    } else {
      conditions.push_back(WriteLabelName(matcher.name()) + kOperators[static_cast<std::size_t>(matcher.type())] +
                           QuotePromql(matcher.value()));
    }
  }
  return conditions.empty() ? metric : fmt::format("{}{{{}}}", metric, fmt::join(conditions, ", "));
}

std::string WriteAggregation(std::string_view name, const Grouping& grouping, std::string_view operand) {
  if (!grouping.without && grouping.labels.empty()) return fmt::format("{}({})", name, operand);
  return fmt::format("{} {} {} ({})", name, grouping.without ? "without" : "by", WriteLabelList(grouping.labels),
                     operand);
}

std::string WriteLabelList(std::span<const std::string> names) {
  std::vector<std::string> written(names.size());
  std::transform(names.begin(), names.end(), written.begin(), WriteLabelName);
  return fmt::format("({})", fmt::join(written, ", "));
}

}  // namespace foresail
