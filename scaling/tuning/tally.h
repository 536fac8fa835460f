#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "series/time.h"

namespace foresail {

// A sum over the last eight days, in which each counts half as much four days later. It can tell one odd day from the
// rest.
class Tally {
 public:
  // Any event of up to this length lies within two periods, which are called a day here.
  static constexpr Duration kPeriod = std::chrono::hours(12);

  void Add(double amount) { latest_ += static_cast<float>(amount); }

  void BeginPeriod() {
    std::shift_right(earlier_.begin(), earlier_.end(), 1);
    earlier_.front() = (std::bit_cast<std::uint32_t>(std::exchange(latest_, 0)) + 0x8000) >> 16;
  }

  double Total() const {
    double total = latest_;
    for (std::size_t period = 1; period < kPeriods; ++period) total += OfEarlier(period);
    return total;
  }

  // A day is named by the later of its periods.
  std::size_t GreatestDay() const {
    std::size_t greatest = 0;
    for (std::size_t day = 1; day + 1 < kPeriods; ++day) greatest = Of(day) > Of(greatest) ? day : greatest;
    return greatest;
  }

  double Without(std::size_t day) const { return std::max(0.0, Total() - Of(day)); }

  // The total, with no day counting for more than all the others.
  double Recurring() const { return std::min(Total(), 2 * Without(GreatestDay())); }

  void Persist(auto& archive) { archive(latest_, earlier_); }

 private:
  static constexpr std::size_t kPeriods = 16;
  static constexpr auto kWeights = [] {
    constexpr float kFading = 0.917004F;  // The eighth root of a half.
    std::array<float, kPeriods> weights{1};
    for (std::size_t i = 1; i < kPeriods; ++i) weights[i] = kFading * weights[i - 1];
    return weights;
  }();

  double OfEarlier(std::size_t period) const {
    return kWeights[period] * std::bit_cast<float>(std::uint32_t{earlier_[period - 1]} << 16);
  }
  double Of(std::size_t day) const { return (day == 0 ? latest_ : OfEarlier(day)) + OfEarlier(day + 1); }

  float latest_ = 0;
  // The upper half of each float, which is within 0.4% of it: a series has some 70 tallies.
  std::array<std::uint16_t, kPeriods - 1> earlier_{};
};

}  // namespace foresail
