#pragma once

#include <optional>
#include <span>
#include <vector>

#include "promql/syntax.h"

namespace foresail {

// The PromQL that we compute ourselves: aggregation(function(selector[range])), with the first two optional.
struct LocalExpr {
  enum class Function { kNone, kRate, kIncrease };
  enum class Aggregation { kNone, kSum, kAvg, kMin, kMax };

  std::vector<Matcher> matchers;
  Function function = Function::kNone;
  Duration range{};
  Aggregation aggregation = Aggregation::kNone;
  Grouping grouping;
};

// Nothing for any other PromQL, valid or not. Throws InputError for a bad regex or range.
std::optional<LocalExpr> ParseLocalExpr(std::span<const Token> tokens);

}  // namespace foresail
