#include "engine/vetting/total_watch.h"

#include <cmath>
#include <utility>

namespace foresail {
namespace {

using namespace std::chrono_literals;

constexpr double kFadingPerStep = 0.999;
constexpr double kFadingPerScaleDown = 0.97;
constexpr Duration kShutdown = 1min;
constexpr Duration kLongestChange = 15min;  // Over more, the load's own course would drown the count's effect.

}  // namespace

void TotalWatch::Pass(Timestamp time, double load, double replicas) {
  if (time <= std::exchange(last_time_, std::max(time, last_time_))) return;
  if (load > last_load_ || load < last_load_) {
    rises_ = kFadingPerStep * rises_ + (load > last_load_ ? 1 : 0);
    falls_ = kFadingPerStep * falls_ + (load < last_load_ ? 1 : 0);
  }
  last_load_ = load;

  if (replicas != replicas_) replicas_since_ = time;
  replicas_ = replicas;
  if (time - replicas_since_ < window_ + kShutdown || load == 0 || replicas == 0) return;
  const Steady now{time, load, replicas};
  if (steady_ && replicas < steady_->replicas && time - steady_->time <= window_ + kLongestChange) {
    NoteScaleDown(*steady_, now);
  }
  steady_ = now;
}

// Scale-ups would mislead: they follow a peak of the load, which then passes by itself.
void TotalWatch::NoteScaleDown(const Steady& before, const Steady& after) {
  const double shrink = std::log(before.replicas / after.replicas);
  const double growth = std::log(after.load / before.load);
  scale_downs_ = kFadingPerScaleDown * scale_downs_ + 1;
  shrink_squared_ = kFadingPerScaleDown * shrink_squared_ + shrink * shrink;
  shrink_by_growth_ = kFadingPerScaleDown * shrink_by_growth_ + shrink * growth;
  growth_squared_ = kFadingPerScaleDown * growth_squared_ + growth * growth;
}

// The slope is 1 for a load per replica, and at most 0 for a total.
bool TotalWatch::IsPerReplica() const {
  constexpr double kFewestScaleDowns = 3.5;  // Four, as they fade.
  constexpr double kStandardErrors = 5;
  if (scale_downs_ < kFewestScaleDowns) return false;
  const double slope = shrink_by_growth_ / shrink_squared_;
  const double residue = std::max(0.0, growth_squared_ - slope * shrink_by_growth_) / (scale_downs_ - 1);
  return slope > 0.5 && slope < 1.5 && slope > kStandardErrors * std::sqrt(residue / shrink_squared_);
}

bool TotalWatch::MayBeCounter() const { return rises_ > 10 * falls_ + 4; }

std::string TotalWatch::Problem() const {
  if (IsPerReplica()) {
    return "its values rise whenever replicas are removed, so it is a load per replica and not a total; sum over the "
           "pods";
  }
  if (rises_ > 100 * (falls_ + 1)) {
    return "its values hardly ever fall, like a counter's, so it is not a total load; the load is a counter's rate()";
  }
  return {};
}

}  // namespace foresail
