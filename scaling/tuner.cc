#include "scaling/tuner.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "scaling/proposal.h"

namespace foresail {
namespace {

using namespace std::chrono_literals;

// A wider band suits errors that the forecast can see coming, and a share to spare those that it cannot.
constexpr std::array<Margin, 14> kMargins{{{0, 0},
                                           {0.8, 0},
                                           {1, 0},
                                           {1.25, 0},
                                           {1.6, 0},
                                           {2.1, 0},
                                           {0.6, 0.08},
                                           {1, 0.09},
                                           {1.4, 0.12},
                                           {2, 0.2},
                                           {1.5, 0.4},
                                           {1.5, 0.9},
                                           {1, 2},
                                           {1, 4}}};
constexpr std::size_t kFirstMarginWithSlo = 7;  // A target has its own room to spare, so it starts from none.
constexpr std::array kHoldMultiples{1, 3, 10, 40, 130};
constexpr std::array kFloorShares{0.0, 0.1, 0.2, 0.4, 0.7, 1.1};  // Of the typical load.

constexpr Duration kHalfLife = 48h;
constexpr Duration kHighestHalfLife = 28 * 24h;
constexpr std::int64_t kLongestPipeline = 8;
constexpr std::int64_t kStepsUnjudged = 30;  // Forecasts have no bounds to speak of yet.
constexpr std::int64_t kStepsBeforeChoosing = 300;
constexpr std::int64_t kStepsBetweenChoices = 10;
constexpr double kLargestLeap = 5;
constexpr float kPatienceSeconds = 30;

// What a trial is judged by, as the logarithm of a cost. Past most of the objective's allowance, halving the lateness
// is worth nearly three times the pods, and no more: a load that cannot be served in time must not be chased at any
// price. Within it, a tenth of the allowance is worth 1% of the pods, which buys safety where it is cheap.
double Badness(double replicas, double allowance_used) {
  constexpr double kAim = 0.7;
  return std::log(replicas) + 0.1 * std::min(allowance_used, 10.0) +
         1.5 * std::log(std::max(1.0, allowance_used / kAim));
}
constexpr double kWorthSwitching = 0.005;

double Fading(Duration elapsed, Duration half_life) { return std::exp2(-Seconds(elapsed) / Seconds(half_life)); }

constexpr std::size_t kFloors = kFloorShares.size();
using PerPipeline = std::array<float, kMargins.size() * kHoldMultiples.size() + kFloors>;

std::vector<Duration> HoldsToTry(const Policy& policy, bool has_slo) {
  // With a target the count is padded anyway, so a short hold would save little.
  const Duration shortest = has_slo && !policy.hold_is_set ? std::max<Duration>(policy.Lead(), 2min) : policy.hold;
  std::vector<Duration> holds;
  for (const int multiple : kHoldMultiples) {
    if (holds.empty() || holds.back() < policy.LongestHold()) {
      holds.push_back(std::min(multiple * shortest, policy.LongestHold()));
    }
  }
  return holds;
}

}  // namespace

// One step, as every trial meets it.
struct Tuner::Need {
  float work = 0;      // In pods that are always busy.
  float replicas = 0;  // To meet a latency goal.
  float slack = 0;     // How long a request may wait behind a backlog, under such a goal.
  PerPipeline asked{};
  PerPipeline ready{};
};

void Tuner::Pipelines::Ask(std::span<const float> replicas, std::span<float> ready) {
  std::copy_n(asked_.begin(), count_, ready.begin());
  for (std::size_t row = count_; row < asked_.size(); row += count_) {
    for (std::size_t i = 0; i < count_; ++i) ready[i] = std::min(ready[i], asked_[row + i]);
  }
  std::copy_n(replicas.begin(), count_,
              std::shift_left(asked_.begin(), asked_.end(), static_cast<std::ptrdiff_t>(count_)));
}

Tuner::Tuner(const Policy& policy, Duration step, bool has_slo)
    : stride_(policy.Lead() / step / kLongestPipeline + 1),
      step_(stride_ * step),
      fading_(static_cast<float>(Fading(step_, kHalfLife))),
      margins_(policy.bound ? 1 : kMargins.size()),
      holds_(HoldsToTry(policy, has_slo)),
      proposals_(margins_),
      pipelines_(policy.Lead() / step_ + 1, TrialCount() + kFloors),
      replicas_(kFloors * TrialCount()),
      late_(replicas_.size()),
      backlog_(has_slo ? replicas_.size() : 0) {
  if (has_slo) best_trial_ = (policy.bound ? 0 : kFirstMarginWithSlo * holds_.size()) + (holds_.size() > 1 ? 1 : 0);
}

void Tuner::Learn(const Policy& policy, Observation seen) {
  // One wild sample must not outweigh days of others. A surge that lasts is believed within a few steps.
  if (highest_ > 0) seen.load = std::min(seen.load, kLargestLeap * highest_);
  highest_ = std::max(highest_ * Fading(step_ / stride_, kHighestHalfLife), seen.load);
  if (steps_++ % stride_ != 0) return;
  const std::int64_t judged = steps_ / stride_ - kStepsUnjudged;
  load_ = fading_ * load_ + seen.load;
  squared_load_ = fading_ * squared_load_ + seen.load * seen.load;

  const Workload& workload = seen.workload;
  const auto size = [&](double load) { return std::clamp(Size(policy, workload, load), workload.min, workload.max); };
  Need need{.work = static_cast<float>(seen.load / Capacity(policy, workload))};
  if (workload.slo) {
    need.replicas = static_cast<float>(Size({}, workload, seen.load));
    need.slack = static_cast<float>(std::max(workload.slo->latency - workload.slo->service.time, 1e-9));
  }
  if (judged > 0) work_ = fading_ * work_ + need.work;

  Tuning& tuning = seen.tuning.emplace(Best());
  std::size_t pipeline = 0;
  for (std::size_t i = 0; i < margins_; ++i) {
    tuning.margin = kMargins[i];
    proposals_[i].ForgetUntil(seen.now - holds_.back());
    proposals_[i].Add(seen.now,
                      size(std::clamp(PlannedLoad(policy, seen).value_or(0), seen.load, kLargestLeap * highest_)));
    for (const Duration hold : holds_) {
      need.asked[pipeline++] = static_cast<float>(proposals_[i].After(seen.now - hold).value);
    }
  }
  for (const double share : kFloorShares) {
    // Whoever sets a minimum of 0 wants the last pod gone when it is idle.
    need.asked[pipeline++] = static_cast<float>(workload.min == 0 ? 0 : size(share * tuning.typical));
  }
  pipelines_.Ask(need.asked, need.ready);
  for (std::size_t floor = 0; judged > 0 && floor < kFloors; ++floor) Run(floor, need);
  if (judged >= kStepsBeforeChoosing && judged % kStepsBetweenChoices == 0 && work_ > 0) Choose(policy.objective);
}

// Each loop runs along the trials, so that the compiler can vectorise it.
void Tuner::Run(std::size_t floor, const Need& need) {
  const std::size_t trials = TrialCount();
  const std::size_t row = floor * trials;
  const float fading = fading_;
  const float floor_asked = need.asked[trials + floor];
  const float floor_ready = need.ready[trials + floor];
  const float work = need.work;
  for (std::size_t i = 0; i < trials; ++i) {
    replicas_[row + i] = fading * replicas_[row + i] + std::max(need.asked[i], floor_asked);
  }
  if (backlog_.empty()) {
    for (std::size_t i = 0; i < trials; ++i) {
      late_[row + i] = fading * late_[row + i] + (work - std::min(work, std::max(need.ready[i], floor_ready)));
    }
    return;
  }
  const auto seconds = static_cast<float>(Seconds(step_));
  for (std::size_t i = 0; i < trials; ++i) {
    const float ready = std::max(need.ready[i], floor_ready);
    const float cleared = (ready - work) * seconds;
    float& backlog = backlog_[row + i];
    float late = 0;
    if (ready < need.replicas) {
      late = work;
    } else if (backlog > need.slack * ready) {
      late = backlog < cleared ? work * backlog / cleared : work;
    }
    backlog = std::clamp(backlog - cleared, 0.0F, kPatienceSeconds * ready);
    late_[row + i] = fading * late_[row + i] + late;
  }
}

void Tuner::Choose(double objective) {
  const double allowance = (1 - objective) * work_;
  const auto badness = [&](std::size_t trial, std::size_t floor) {
    const std::size_t at = floor * TrialCount() + trial;
    return Badness(replicas_[at], late_[at] / allowance);
  };
  double to_beat = badness(best_trial_, best_floor_) - kWorthSwitching;
  for (std::size_t trial = 0; trial < TrialCount(); ++trial) {
    for (std::size_t floor = 0; floor < kFloors; ++floor) {
      if (const double candidate = badness(trial, floor); candidate < to_beat) {
        to_beat = candidate;
        best_trial_ = trial;
        best_floor_ = floor;
      }
    }
  }
}

Tuning Tuner::Best() const {
  const double typical = load_ > 0 ? squared_load_ / load_ : 0;
  return {.margin = kMargins[best_trial_ / holds_.size()],
          .hold = holds_[best_trial_ % holds_.size()],
          .floor = kFloorShares[best_floor_] * typical,
          .typical = typical,
          .highest = highest_};
}

}  // namespace foresail
