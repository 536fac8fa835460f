#include "promql/local_expr.h"

namespace foresail {
namespace {

using enum Expr::Kind;

std::optional<LocalExpr> LowerVector(const Expr& expr) {
  if (expr.kind != kSelector && !expr.Is(kCall, {"rate", "increase"})) return std::nullopt;
  const std::optional<Sampling> sampling = SamplingOf(expr);
  return sampling && sampling->offset == Duration::zero() ? std::optional(LocalExpr{*sampling}) : std::nullopt;
}

std::optional<LocalExpr> Lower(const Expr& expr) {
  using enum LocalExpr::Aggregation;
  for (const auto& [name, aggregation] : {std::pair{"sum", kSum}, {"avg", kAvg}, {"min", kMin}, {"max", kMax}}) {
    if (!expr.Is(kAggregation, {name}) || expr.operands.size() != 1) continue;
    std::optional<LocalExpr> local = LowerVector(expr.operands.front());
    if (!local) return std::nullopt;
    local->aggregation = aggregation;
    local->grouping = expr.grouping;
    return local;
  }
  return LowerVector(expr);
}

}  // namespace

std::optional<LocalExpr> ParseLocalExpr(std::span<const Token> tokens) {
  const std::optional<Expr> expr = ParseSyntax(tokens);
  return expr ? Lower(*expr) : std::nullopt;
}

std::optional<LocalExpr> ParseLocalFormula(std::span<const Token> tokens) {
  std::optional<Expr> expr = ParseSyntax(tokens);
  if (!expr) return std::nullopt;
  Arithmetic arithmetic = Arithmetic::Peel(*expr);
  // Arithmetic drops the names, after which the series of several metrics might be alike.
  const auto may_be_several = [](const Expr& one) { return one.kind == kSelector && one.Metric().empty(); };
  if (!arithmetic.empty() && expr->Contains(may_be_several)) return std::nullopt;
  std::optional<LocalExpr> local = Lower(*expr);
  if (local) local->arithmetic = std::move(arithmetic);
  return local;
}

}  // namespace foresail
