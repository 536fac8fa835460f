#include "engine/trail.h"

namespace foresail {

Trail RecentTrail(const Past& past, Duration step, Timestamp now) {
  const StepIndex first = StepAt(now, step) + 1 - Past::kRecentSteps;
  Trail trail{StartOf(first, step), step, std::vector<float>(Past::kRecentSteps)};
  past.variates().recent.Copy(first, trail.load);
  return trail;
}

Trail DayTrail(const Past& past, Duration step, Timestamp now) {
  std::vector<double> merged(std::min(StepsIn(std::chrono::minutes(10), step), Past::kRecentSteps / 2));
  Trail trail{.step = std::ssize(merged) * step};
  trail.load.resize(StepsIn(std::chrono::days(1), trail.step));
  trail.start = StartOf(StepAt(now, trail.step) - std::ssize(trail.load), trail.step);
  StepIndex next = StepAt(trail.start, step);
  for (float& mean : trail.load) {
    for (double& load : merged) load = past.variates().Observed(next++);
    mean = static_cast<float>(MeanOfValid(merged, IsLoad));
  }
  return trail;
}

}  // namespace foresail
