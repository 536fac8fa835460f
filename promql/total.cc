#include "promql/total.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include "promql/inspect.h"
#include "promql/shape.h"
#include "promql/write.h"

namespace foresail {
namespace {

using enum Expr::Kind;

bool IsNamed(const Expr& expr, const RE2& pattern) { return RE2::PartialMatch(std::string(expr.Metric()), pattern); }

// Whether it grows with the number of pods or of requests, so that dividing by it leaves a share or a mean.
bool IsAmount(const Expr& expr) {
  static const RE2 members("replicas|consumers|pods|^up$");
  if (expr.Is(kAggregation, {"sum", "count"}) || expr.Is(kCall, {"rate", "irate", "increase"})) return true;
  if (expr.kind == kSelector) return IsNamed(expr, members);
  // A sum for each pod that is then averaged, such as of its containers' requests, is one pod's size.
  if (expr.kind == kAggregation) return expr.operands.back().kind == kSelector && IsAmount(expr.operands.back());
  if (expr.Is(kBinary, {"/"}) && !IsScalar(expr.operands[1])) return false;
  return std::any_of(expr.operands.begin(), expr.operands.end(), IsAmount);
}

// The mean of several copies of one total, as from two Prometheus replicas, is still that total.
bool IsMeanOfTotals(const Expr& mean) {
  static const RE2 one_pod("pod|instance|container|node|host");
  const Expr& inner = mean.operands.back();
  return inner.Is(kAggregation, {"sum"}) &&
         std::none_of(inner.grouping.labels.begin(), inner.grouping.labels.end(), [](const std::string& label) {
           return RE2::PartialMatch(label, one_pod);
         }) != inner.grouping.without;
}

bool ReadsSeries(const Expr& expr) {
  return expr.Contains([](const Expr& part) { return part.kind == kSelector; });
}

TotalCheck Fault(std::string_view what, std::string_view remedy) {
  return {fmt::format("expr gives {}, which is not a total load; {}", what, remedy)};
}

bool PicksQuantile(const Expr& expr) {
  return std::any_of(expr.matchers.begin(), expr.matchers.end(),
                     [](const Matcher& matcher) { return matcher.name() == "quantile" && !matcher.Matches(""); });
}

TotalCheck CheckSelector(const Expr& expr) {
  static const RE2 counter("_total$|_bucket$|_(seconds|milliseconds|bytes)_(count|sum)$");
  if (!expr.range.empty() || !IsNamed(expr, counter)) return {};
  TotalCheck check = Fault(fmt::format("the counter {}", expr.Metric()),
                           "wrap it in rate(...[2m]), or in last_over_time(...[5m]) if it is really a gauge");
  check.is_counter = true;
  return check;
}

// `summed` is whether a sum further out adds its series up.
TotalCheck Check(const Expr& expr, bool summed);

TotalCheck CheckOperation(const Expr& expr, bool summed) {
  const Expr& left = expr.operands[0];
  const Expr& right = expr.operands[1];
  if (expr.text == "/" && !summed && !IsScalar(left) && IsAmount(right)) {
    return Fault("a ratio", "leave out the division, and put what one replica should carry in target");
  }
  // A mean times a count is a total again, and so is the difference of two counters.
  if (expr.Is(kBinary, {"*", "-"}) && ReadsSeries(left) && ReadsSeries(right)) return {};
  const TotalCheck check = Check(left, summed);
  return check.problem.empty() && expr.Is(kBinary, {"*", "+", "or"}) ? Check(right, summed) : check;
}

TotalCheck Check(const Expr& expr, bool summed) {
  if (expr.Is(kCall, {"histogram_quantile"}) || expr.Is(kAggregation, {"quantile"}) || PicksQuantile(expr)) {
    return Fault("a quantile", "scale on the rate of requests, and put a latency goal in slo");
  }
  if (expr.Is(kCall, {"histogram_avg"}) || (expr.Is(kAggregation, {"avg"}) && !summed && !IsMeanOfTotals(expr))) {
    return Fault("a mean", "use sum, or max if every series reports the same total");
  }
  if (expr.kind == kBinary) return CheckOperation(expr, summed);
  if (expr.kind == kSelector) return CheckSelector(expr);
  if (expr.Is(kAggregation, {"count", "group"}) || expr.Is(kCall, {"rate", "irate", "increase", "delta", "deriv"})) {
    return {};
  }
  for (const Expr& operand : expr.operands) {
    TotalCheck check = Check(operand, summed || expr.Is(kAggregation, {"sum"}));
    if (!check.problem.empty()) return check;
  }
  return {};
}

// `or` adds its right side unless the left has a series with the very same labels.
bool AddsUnlabelledSeries(const Expr& expr) {
  if (expr.kind == kAggregation || expr.Is(kCall, {"label_replace", "label_join", "scalar"})) return false;
  if (expr.Is(kBinary, {"or"}) && expr.pairing.IsPlain() && expr.operands[1].Is(kCall, {"vector"})) {
    if (!ShapeOf(WriteExpr(expr.operands[0])).labels.value_or(LabelNames{}).empty()) return true;
  }
  // Matching it against other series may drop it again.
  const bool matches = expr.kind == kBinary && expr.text != "or" && std::ranges::none_of(expr.operands, IsScalar);
  return !matches && std::ranges::any_of(expr.operands, AddsUnlabelledSeries);
}

}  // namespace

std::string_view StraySeriesProblem(std::string_view expr) {
  return AddsUnlabelledSeries(TryToParse(expr).value_or(Expr{})) ? kStraySeriesProblem : "";
}

TotalCheck CheckTotal(std::string_view expr) { return Check(TryToParse(expr).value_or(Expr{}), false); }

}  // namespace foresail
