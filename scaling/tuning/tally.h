#pragma once

#include <algorithm>
#include <array>
#include <numeric>

#include "series/time.h"

namespace foresail {

// A sum over the last eight days, in which each counts half as much four days later. It can tell one odd day from the
// rest.
class Tally {
 public:
  // Any event of up to this length lies within two periods, which are called a day here.
  static constexpr Duration kPeriod = std::chrono::hours(12);

  void Add(double amount) { periods_.front() += static_cast<float>(amount); }

  void BeginPeriod() {
    constexpr float kFading = 0.917004F;  // The eighth root of a half.
    std::shift_right(periods_.begin(), periods_.end(), 1);
    periods_.front() = 0;
    for (float& sum : periods_) sum *= kFading;
  }

  double Total() const { return std::accumulate(periods_.begin(), periods_.end(), 0.0); }

  // A day is named by the later of its periods.
  std::size_t GreatestDay() const {
    std::size_t greatest = 0;
    for (std::size_t day = 1; day + 1 < periods_.size(); ++day) greatest = Of(day) > Of(greatest) ? day : greatest;
    return greatest;
  }

  double Without(std::size_t day) const { return std::max(0.0, Total() - Of(day)); }

  // The total, with no day counting for more than all the others.
  double Recurring() const { return std::min(Total(), 2 * Without(GreatestDay())); }

  void Persist(auto& archive) { archive(periods_); }

 private:
  double Of(std::size_t day) const { return double{periods_[day]} + periods_[day + 1]; }

  std::array<float, 16> periods_{};  // The latest first.
};

}  // namespace foresail
