#include "promql/local_expr.h"

namespace foresail {
namespace {

using enum Expr::Kind;

std::optional<LocalExpr> LowerVector(const Expr& expr) {
  if (expr.kind != kSelector && !expr.Is(kCall, {"rate", "increase"})) return std::nullopt;
  const std::optional<Sampling> sampling = SamplingOf(expr);
  return sampling && sampling->offset == Duration::zero() ? std::optional(LocalExpr{*sampling}) : std::nullopt;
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
