#include "engine/vetting/usual_peak.h"

#include <algorithm>
#include <array>
#include <functional>

#include "engine/vetting/confirmation.h"

namespace foresail {
namespace {

constexpr Duration kQuarter = std::chrono::hours(6);
constexpr std::size_t kTimesReached = 3;
constexpr std::size_t kSpikesToRaise = 7;  // A week of a daily job, and more than a few wrong samples.

}  // namespace

void UsualPeak::Add(Timestamp time, double load) {
  const Quarter now{static_cast<std::int32_t>(StepAt(time, kQuarter)), static_cast<float>(load)};
  if (now.peak == 0) return;
  if (!quarters_.empty() && quarters_.back().index == now.index) {
    if (now.peak <= quarters_.back().peak) return;
    quarters_.pop_back();
  }
  quarters_.push_back(now);
  Prune();
}

void UsualPeak::AddSpike(Timestamp time, double height) {
  if (!value_ || height > kSurge * kSurge * *value_) return;
  std::erase_if(spikes_, [&](Timestamp spike) { return spike < time - memory_; });
  spikes_.push_back(time);
  if (spikes_.size() < kSpikesToRaise) return;
  spikes_.clear();
  Shift(time, kSurge * *value_);
}

void UsualPeak::Shift(Timestamp time, double load) {
  quarters_.insert(quarters_.end(), kTimesReached,
                   {static_cast<std::int32_t>(StepAt(time, kQuarter)), static_cast<float>(load)});
  Prune();
}

void UsualPeak::Prune() {
  std::array<float, kTimesReached> highest{};  // Descending, of the quarters after the one in hand.
  const std::int64_t oldest =
      quarters_.back().index - std::max<std::int64_t>(StepsIn(memory_, kQuarter), kTimesReached);
  std::for_each(quarters_.rbegin(), quarters_.rend(), [&](Quarter& quarter) {
    if (quarter.index < oldest || quarter.peak <= highest.back()) quarter.peak = 0;
    highest.back() = std::max(highest.back(), quarter.peak);
    std::sort(highest.begin(), highest.end(), std::greater{});
  });
  std::erase_if(quarters_, [](const Quarter& quarter) { return quarter.peak == 0; });
  value_ = highest[std::min(quarters_.size(), kTimesReached) - 1];
}

}  // namespace foresail
