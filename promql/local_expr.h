#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "promql/lexer.h"
#include "promql/matcher.h"
#include "series/time.h"

namespace foresail {

// The PromQL that we compute ourselves: aggregation(function(selector[range])), with the first two optional.
struct LocalExpr {
  enum class Function { kNone, kRate, kIncrease };
  enum class Aggregation { kNone, kSum, kAvg, kMin, kMax };

  std::vector<Matcher> matchers;
  Function function = Function::kNone;
  Duration range{};
  Aggregation aggregation = Aggregation::kNone;
  bool without = false;  // Whether `grouping` names the labels to drop, not those to keep.
  std::vector<std::string> grouping;
};

// Nothing for any other PromQL, valid or not. Throws InputError for a bad regex or range.
std::optional<LocalExpr> ParseLocalExpr(std::span<const Token> tokens);

// The matcher that `tokens` starts with, if any. Throws InputError for a bad regex.
std::optional<Matcher> MatcherAt(std::span<const Token> tokens);

}  // namespace foresail
