#include "scaling/capacity/daily_peaks.h"

#include <algorithm>
#include <cmath>
#include <functional>

namespace foresail {
namespace {

constexpr std::size_t kDays = 14;
constexpr int kSpellsInDay = 72;
constexpr std::size_t kStepsToTouch = 3;

}  // namespace

void DailyPeaks::Add(Timestamp time, double load, Duration step, Duration day) {
  if (time >= day_began_ + day) {
    if (level_today_) levels_.push_back(*level_today_);
    if (levels_.size() == kDays) levels_.erase(levels_.begin());
    touched_before_ = TouchedToday();
    day_began_ = time;
    today_.clear();
    level_today_.reset();
  }
  const auto spell = std::max<std::size_t>(StepsIn(day / kSpellsInDay, step), kStepsToTouch);
  today_.insert(std::upper_bound(today_.begin(), today_.end(), load, std::greater{}), static_cast<float>(load));
  if (today_.size() < spell) return;
  today_.resize(spell);
  level_today_ = today_.back();
}

std::optional<double> DailyPeaks::ReachedOn(double share_of_days) const {
  std::vector<float> levels = levels_;
  if (level_today_) levels.push_back(*level_today_);
  const auto days = std::max<std::size_t>(2, std::lround(share_of_days * static_cast<double>(levels.size())));
  if (levels.size() < days) return std::nullopt;
  std::sort(levels.begin(), levels.end(), std::greater{});
  return levels[days - 1];
}

double DailyPeaks::TouchedToday() const { return today_.size() < kStepsToTouch ? 0 : today_[kStepsToTouch - 1]; }

double DailyPeaks::Touched() const { return std::max(touched_before_, TouchedToday()); }

}  // namespace foresail
