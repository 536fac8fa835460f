#include "promql/sampling.h"

#include <array>
#include <cctype>

#include "series/error.h"

namespace foresail {
namespace {

using enum Expr::Kind;
using enum RangeFunction;

constexpr std::array<std::pair<std::string_view, RangeFunction>, 7> kFunctions{{{"rate", kRate},
                                                                                {"increase", kIncrease},
                                                                                {"sum_over_time", kSum},
                                                                                {"count_over_time", kCount},
                                                                                {"min_over_time", kMin},
                                                                                {"max_over_time", kMax},
                                                                                {"last_over_time", kLast}}};

// Only some servers allow bare seconds.
bool IsDuration(std::string_view text) {
  return text.find_first_not_of("0123456789.") != std::string::npos &&
         std::isdigit(static_cast<unsigned char>(text[0]));
}

std::optional<Sampling> OfSelector(const Expr& selector, RangeFunction function) {
  constexpr std::string_view kOffset = " offset ";
  if (selector.kind != kSelector || (function == kNone ? !selector.range.empty() : !IsDuration(selector.range))) {
    return std::nullopt;
  }
  Sampling sampling{selector.matchers, function, function == kNone ? Duration{} : ParseDuration(selector.range)};
  if (function != kNone && sampling.range == Duration::zero()) {
    throw InputError("a range of zero holds no samples; write one such as [2m]");
  }
  // Without their names, series of different metrics could collide.
  if (!sampling.KeepsName() && selector.Metric().empty()) return std::nullopt;
  if (selector.modifiers.empty()) return sampling;
  if (!selector.modifiers.starts_with(kOffset)) return std::nullopt;
  const std::string offset = selector.modifiers.substr(kOffset.size());
  if (!IsDuration(offset) || offset.find(' ') != std::string::npos) return std::nullopt;
  sampling.offset = ParseDuration(offset);
  return sampling;
}

}  // namespace

std::optional<Sampling> SamplingOf(const Expr& expr) {
  for (const auto& [name, function] : kFunctions) {
    if (expr.Is(kCall, {name}) && expr.operands.size() == 1) return OfSelector(expr.operands.front(), function);
  }
  return OfSelector(expr, kNone);
}

}  // namespace foresail
