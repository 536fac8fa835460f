#include "scaling/tuning/tuner.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "scaling/policies/foresail.h"
#include "scaling/proposal.h"

namespace foresail {
namespace {

using namespace std::chrono_literals;

constexpr Duration kHighestHalfLife = 28 * 24h;
constexpr Duration kLongestGap = 30min;      // After a longer one, the shadows start afresh.
constexpr std::int64_t kStepsUnjudged = 30;  // Forecasts have no bounds to speak of yet.
constexpr std::int64_t kStepsBeforeChoosing = 330;
constexpr std::int64_t kStepsBetweenChoices = 10;
constexpr double kUsualHpaUtilisation = 0.5;

// These are in the units of Badness: about shares of the replicas.
constexpr double kWorthSwitching = 0.01;
constexpr double kHandicap = 0.05;  // Of so many tactics that are not plain, one will look a little better by chance.

// The logarithm of a cost. `used` is the lateness over what the objective allows.
double Badness(double cost, double used, double used_by_usual_hpa) {
  const auto excess = [&](double limit) { return std::log(std::max(1.0, used / limit)); };
  // A tenth of the allowance is worth 2% of the replicas, which buys safety where it is cheap. From half of it on,
  // halving the lateness is worth another fifth of them.
  const double caution = 0.2 * std::min(used, 1.5) + 0.25 * excess(0.5);
  // Past the objective it is worth four times the replicas, but only until an HPA is clearly beaten. A load that cannot
  // be served in time must not be chased.
  return std::log(cost) + caution + 2 * excess(std::max(1.0, 0.85 * used_by_usual_hpa));
}

}  // namespace

Tuner::Tuner(const Policy& policy, Duration step, bool has_slo)
    : step_(step), tactics_(policy, has_slo), shadows_(tactics_.size()) {}

void Tuner::ForEachShadow(const auto& visit) {
  for (Shadow& shadow : shadows_) visit(shadow);
  visit(usual_hpa_);
  visit(quick_start_);
}

void Tuner::Learn(const Policy& policy, Observation seen) {
  const Timestamp last = std::exchange(learnt_until_, seen.now);
  const bool goes_on = steps_++ > 0 && seen.now - last <= step_ + kLongestGap;
  if (StepAt(seen.now, Tally::kPeriod) != StepAt(last, Tally::kPeriod)) BeginPeriod();
  highest_ = std::max(highest_ * std::exp2(-Seconds(step_) / Seconds(kHighestHalfLife)), seen.load);
  load_.Add(seen.load);
  squared_load_.Add(seen.load * seen.load);
  if (goes_on && steps_ > kStepsUnjudged) Serve(policy, seen);
  // Live decisions see a step's load while it is under way, which makes up for the lead's last part of a step.
  Follow(policy, seen, goes_on ? policy.Lead() / step_ * step_ : 0s);
  if (steps_ % kStepsBetweenChoices != 0) return;
  if (steps_ >= kStepsBeforeChoosing) Choose(policy.objective);
  ForEachShadow([](Shadow& shadow) { shadow.ShrinkToFit(); });
}

void Tuner::BeginPeriod() {
  ForEachShadow([](Shadow& shadow) { shadow.BeginPeriod(); });
  for (Tally* tally : {&load_, &squared_load_, &past_max_}) tally->BeginPeriod();
}

void Tuner::Serve(const Policy& policy, const Observation& seen) {
  const DeploymentModel model = ModelOf(policy, seen.workload);
  const Timestamp start = seen.now - step_;
  ForEachShadow([&](Shadow& shadow) { shadow.Serve(model, start, step_, seen.load); });
  past_max_.Add(Pods(seen.workload.max).Serve(model, start, step_, seen.load).late);
}

void Tuner::Follow(const Policy& policy, Observation seen, Duration startup) {
  const Timestamp end = std::exchange(seen.now, seen.now - Duration(1));  // The plan is the step's last.
  const Workload& workload = seen.workload;
  const double typical = seen.tuning.emplace(Best()).typical;
  const std::optional<Planner> planner = seen.forecast ? std::optional(Planner(policy, seen)) : std::nullopt;
  const auto size = [&](double load) { return std::clamp(Size(policy, workload, load), workload.min, workload.max); };
  const auto wish_of = [&](const Margin& margin) {
    const LoadPlan plan = WithEvents(policy, seen, planner ? planner->For(margin) : LoadPlan{}).value_or(LoadPlan{});
    return Shadow::Wish{size(std::max(seen.load, plan.load)), size(plan.worth_keeping)};
  };

  const int for_event = seen.events.with_min ? std::min(seen.events.with_min->min, workload.max) : 0;
  Shadow::Wish wish;
  std::optional<Margin> last_margin;
  for (std::size_t i = 0; i < tactics_.size(); ++i) {
    const Tactic tactic = tactics_[i];
    if (std::exchange(last_margin, tactic.margin) != tactic.margin) wish = wish_of(tactic.margin);
    wish.hold = tactic.hold;
    // With a minimum of 0, an idle pod is to go.
    wish.floor = std::max(for_event, workload.min > 0 && tactic.floor > 0 ? size(tactic.floor * typical) : 0);
    shadows_[i].Follow(wish, end, startup);
    if (i == best_) quick_start_.Follow(wish, end, 0s);
  }
  const int by_hpa = size(ReactiveLoad(seen, kUsualHpaUtilisation));
  usual_hpa_.Follow({.needed = by_hpa, .hold = 5min}, end, startup);
}

void Tuner::Choose(double objective) {
  const double allowance = (1 - objective) * load_.Total();
  if (allowance <= 0) return;
  // Where one day has most of the load, nothing is known to recur. It may raise the price, and do no more.
  const bool is_one_day = load_.Without(load_.GreatestDay()) < 0.4 * load_.Total();
  const auto used = [&](const Shadow& shadow) {
    return (is_one_day ? shadow.late().Total() : shadow.late().Recurring()) / allowance;
  };
  const double used_by_usual_hpa = used(usual_hpa_);
  const auto badness = [&](std::size_t i) -> double {
    const Tactic tactic = tactics_[i];
    if (is_one_day && (!tactic.is_plain || tactic.margin.price < kUsualPrice)) return INFINITY;
    return Badness(shadows_[i].cost().Total(), used(shadows_[i]), used_by_usual_hpa) +
           (tactic.is_plain ? 0 : kHandicap);
  };
  double to_beat = badness(best_) - kWorthSwitching;
  for (std::size_t i = 0; i < tactics_.size(); ++i) {
    if (const double candidate = badness(i); candidate < to_beat) {
      to_beat = candidate;
      best_ = i;
    }
  }
  shortfall_ = ShortfallOfBest(objective);
}

std::optional<Shortfall> Tuner::ShortfallOfBest(double objective) const {
  const auto meets = [&](const Tally& late) { return late.Recurring() <= (1 - objective) * load_.Total(); };
  const Shadow& best = shadows_[best_];
  if (meets(best.late())) return std::nullopt;
  Shortfall shortfall{best.late().Recurring() / load_.Total(), !meets(past_max_), meets(quick_start_.late())};
  for (const Shadow& shadow : shadows_) {
    const double multiple = shadow.cost().Total() / best.cost().Total();
    if (meets(shadow.late()))
      shortfall.replicas_to_meet = std::min(multiple, shortfall.replicas_to_meet.value_or(multiple));
  }
  return shortfall;
}

double Tuner::TypicalLoad() const {
  if (load_.Total() <= 0) return 0;
  const double typical = squared_load_.Total() / load_.Total();
  const std::size_t odd_day = squared_load_.GreatestDay();
  const double other_days = load_.Without(odd_day);
  return other_days > 0 ? std::min(typical, squared_load_.Without(odd_day) / other_days) : typical;
}

Tuning Tuner::Best() const {
  const Tactic tactic = tactics_[best_];
  const double typical = TypicalLoad();
  return {tactic.margin, tactic.hold, tactic.floor * typical, typical, highest_, shortfall_};
}

}  // namespace foresail
