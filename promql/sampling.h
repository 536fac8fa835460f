#pragma once

#include <optional>
#include <vector>

#include "promql/syntax.h"

namespace foresail {

// What turns the samples in a range into one value. With none, the latest within the lookback stands.
enum class RangeFunction { kNone, kRate, kIncrease, kSum, kCount, kMin, kMax, kLast };

// The part of an expression that reads stored series: function(selector[range] offset duration).
struct Sampling {
  std::vector<Matcher> matchers;
  RangeFunction function = RangeFunction::kNone;
  Duration range{};
  Duration offset{};

  bool KeepsName() const { return function == RangeFunction::kNone || function == RangeFunction::kLast; }
};

// Nothing unless `expr` is just that, in a form that we can compute. Throws InputError for a bad range.
std::optional<Sampling> SamplingOf(const Expr& expr);

}  // namespace foresail
