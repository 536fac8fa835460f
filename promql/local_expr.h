#pragma once

#include <optional>
#include <span>

#include "promql/arithmetic.h"
#include "promql/sampling.h"

namespace foresail {

// The PromQL that we compute as its series stream in: aggregation(rate(selector[range])), with the first two optional.
struct LocalExpr : Sampling {
  enum class Aggregation { kNone, kSum, kAvg, kMin, kMax };

  Aggregation aggregation = Aggregation::kNone;
  Grouping grouping;
  Arithmetic arithmetic;  // On the result. Only ParseLocalFormula gives any.
};

// Nothing for any other PromQL, valid or not. Throws InputError for a bad regex or range.
std::optional<LocalExpr> ParseLocalExpr(std::span<const Token> tokens);

// The same, and also with arithmetic around it, as in 60 * sum(rate(...)).
std::optional<LocalExpr> ParseLocalFormula(std::span<const Token> tokens);

}  // namespace foresail
