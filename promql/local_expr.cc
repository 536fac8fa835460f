#include "promql/local_expr.h"

#include "series/error.h"

namespace foresail {
namespace {

using enum Expr::Kind;

bool IsPlainSelector(const Expr& expr) { return expr.kind == kSelector && expr.modifiers.empty(); }

std::optional<LocalExpr> LowerVector(const Expr& expr) {
  if (IsPlainSelector(expr) && expr.range.empty()) return LocalExpr{expr.matchers};
  if (!expr.Is(kCall, {"rate", "increase"}) || expr.operands.size() != 1) return std::nullopt;
  const Expr& selector = expr.operands.front();
  // Only some servers allow a range in bare seconds.
  const bool has_duration = selector.range.find_first_not_of("0123456789.") != std::string::npos;
  if (!IsPlainSelector(selector) || !has_duration || !std::isdigit(static_cast<unsigned char>(selector.range[0]))) {
    return std::nullopt;
  }
  const Duration range = ParseDuration(selector.range);
  if (range == Duration::zero()) throw InputError("a range of zero holds no samples; write one such as [2m]");
  // These functions drop the name, and series of different names could then collide.
  if (selector.Metric().empty()) return std::nullopt;
  return LocalExpr{selector.matchers, expr.text == "rate" ? LocalExpr::Function::kRate : LocalExpr::Function::kIncrease,
                   range};
}

}  // namespace

std::optional<LocalExpr> ParseLocalExpr(std::span<const Token> tokens) {
  using enum LocalExpr::Aggregation;
  const std::optional<Expr> expr = ParseSyntax(tokens);
  if (!expr) return std::nullopt;
  for (const auto& [name, aggregation] : {std::pair{"sum", kSum}, {"avg", kAvg}, {"min", kMin}, {"max", kMax}}) {
    if (!expr->Is(kAggregation, {name}) || expr->operands.size() != 1) continue;
    std::optional<LocalExpr> local = LowerVector(expr->operands.front());
    if (!local) return std::nullopt;
    local->aggregation = aggregation;
    local->grouping = expr->grouping;
    return local;
  }
  return LowerVector(*expr);
}

}  // namespace foresail
