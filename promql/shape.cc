#include "promql/shape.h"

#include "promql/inspect.h"

namespace foresail {
namespace {

using enum Expr::Kind;

bool WritesLabel(const Expr& expr) {
  return expr.Is(kCall, {"label_replace", "label_join"}) && expr.operands.size() > 2;
}

std::optional<LabelNames> LabelsOf(const Expr& expr);

std::optional<LabelNames> LabelsOfOperation(const Expr& expr) {
  const Expr& left = expr.operands[0];
  const Expr& right = expr.operands[1];
  if (IsScalar(left)) return LabelsOf(right);
  if (IsScalar(right) || expr.Is(kBinary, {"and", "unless"})) return LabelsOf(left);
  const std::optional<LabelNames> labels = LabelsOf(left);
  return expr.pairing.IsPlain() && labels == LabelsOf(right) ? labels : std::nullopt;
}

std::optional<LabelNames> LabelsOf(const Expr& expr) {
  if (IsScalar(expr) || expr.Is(kCall, {"vector"})) return LabelNames{};
  if (expr.kind == kBinary) return LabelsOfOperation(expr);
  if (expr.kind == kAggregation) {
    const bool keeps_others = expr.Is(kAggregation, {"topk", "bottomk", "limitk", "limit_ratio", "count_values"});
    if (keeps_others || expr.grouping.without) return std::nullopt;
    return LabelNames(expr.grouping.labels.begin(), expr.grouping.labels.end());
  }
  if (expr.Is(kCall, {"absent", "absent_over_time", "histogram_quantile", "info"})) return std::nullopt;
  const auto vector = std::find_if_not(expr.operands.begin(), expr.operands.end(), IsScalar);
  std::optional<LabelNames> labels = vector == expr.operands.end() ? std::nullopt : LabelsOf(*vector);
  if (labels && WritesLabel(expr)) labels->insert(expr.operands[1].text);
  return labels;
}

// Nothing if it reads no series.
std::optional<Labels> PinsOf(const Expr& expr) {
  std::optional<Labels> pinned;
  if (expr.kind == kSelector) pinned.emplace();
  for (const Matcher& matcher : expr.matchers) {
    if (matcher.type() == Matcher::Type::kEqual && matcher.name() != kMetricNameLabel) {
      pinned->Set(matcher.name(), matcher.value());
    }
  }
  for (const Expr& operand : expr.operands) {
    const std::optional<Labels> more = PinsOf(operand);
    if (!more) continue;
    Labels common;
    for (const auto& [name, value] : *more) {
      if (!pinned || pinned->Get(name) == value) common.Set(name, value);
    }
    pinned = common;
  }
  if (pinned && WritesLabel(expr)) {
    const std::string& written = expr.operands[2].text;
    const bool is_constant =
        expr.text == "label_replace" && expr.operands.back().text.empty() && written.find('$') == std::string::npos;
    pinned->Set(expr.operands[1].text, is_constant ? written : "");
  }
  return pinned;
}

}  // namespace

ExprShape ShapeOf(std::string_view expr) {
  const std::optional<Expr> tree = TryToParse(expr);
  if (!tree) return {};
  return {IsScalar(*tree), LabelsOf(*tree), PinsOf(*tree).value_or(Labels{})};
}

}  // namespace foresail
