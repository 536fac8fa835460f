#include "scaling/capacity/search.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace foresail {
namespace {

constexpr double kRoutineShareOfDays = 1.0 / 3;
constexpr int kDaysBetweenReleases = 7;  // That change the capacity, as far as we expect.

constexpr double kLargestRise = 0.06;
constexpr double kSmallestRise = 0.02;
constexpr double kFurthestUntested = 1.25;  // Times the load that replicas have lately touched.
constexpr double kUnderKnee = 0.97;         // Or a knee that is well known would be tried again and again.
constexpr double kBelowBriefKnee = 0.9;     // A replica bears more for a minute than for an hour.
constexpr int kHurry = 4;
constexpr double kSharpFall = 0.85;

// Quantiles of the knee.
constexpr double kSurely = 0.1;
constexpr double kProbably = 0.25;
constexpr double kMedian = 0.5;
constexpr double kPossibly = 0.9;

// Breaches have pinned the knee down to within this factor.
constexpr double kWidestKnee = 1.3;

std::int64_t WindowOf(const CapacitySearch::Terms& terms) { return StepsIn(terms.goal->window, terms.step); }

}  // namespace

void CapacitySearch::Learn(const Terms& terms, const Step& step) {
  if (step.end - std::exchange(last_end_, step.end) != terms.step) recent_.clear();
  if (step.ceiling > 0) ceiling_ = step.ceiling;
  NoteFollowing(terms, step.is_followed);
  if (step.is_followed == false && !IsFollowed()) {
    fewest_replicas_ = std::fmin(fewest_replicas_, step.replicas);
    most_replicas_ = std::fmax(most_replicas_, step.replicas);
  }
  if (!terms.goal) return LearnWithoutGoal(terms, step);
  if (!(step.load > 0) || std::isnan(step.signal)) {
    recent_.clear();
    state_ = step.load == 0 ? SearchState::kWaitingForLoad : SearchState::kGoalMissing;
    return;
  }
  const bool is_breach = step.signal > terms.goal->limit;
  const bool was_breach = !odds_.empty() && odds_.front().IsInBreach();
  Weigh(terms, step, LoadBehindSignal(terms, step, is_breach), is_breach);
  // Only the end of a breach can show whether the load was its cause.
  if (!is_breach) KeepToEvidence(terms, was_breach);
  state_ = is_breach ? SearchState::kGoalBroken : Search(terms, step);
}

void CapacitySearch::NoteFollowing(const Terms& terms, std::optional<bool> is_followed) {
  const double weight = std::min(8 * Seconds(terms.step) / Seconds(terms.settings.every), 0.5);
  if (is_followed) followed_share_ = std::lerp(followed_share_, *is_followed ? 1.0 : 0.0, weight);
  unfollowed_for_ = IsFollowed() ? Duration{} : unfollowed_for_ + terms.step;
}

// A count that something else sets is the same as ours now and then.
bool CapacitySearch::IsFollowed() const { return followed_share_ > 0.8; }

// Our own margin keeps replicas under the capacity, so learning from them would lower it day after day.
void CapacitySearch::LearnWithoutGoal(const Terms& terms, const Step& step) {
  state_ = SearchState::kNoGoal;
  if (!(step.load > 0) || step.is_saturated || (capacity_ && (step.is_followed == true || IsFollowed()))) return;
  carried_.Add(step.end, step.load, terms.step, terms.settings.Day());
  if (step.replicas < most_replicas_) carried_below_most_.Add(step.end, step.load, terms.step, terms.settings.Day());
  capacity_ = Routine();
}

// The most that ever ran may be an earlier autoscaler's maximum, at which replicas were overloaded.
std::optional<double> CapacitySearch::Routine() const {
  const std::optional<double> below_most = carried_below_most_.ReachedOn(kRoutineShareOfDays);
  return below_most ? below_most : carried_.ReachedOn(kRoutineShareOfDays);
}

// The signal lags. So a breach may be of any load in its window, and a load has held only once half of that has passed.
double CapacitySearch::LoadBehindSignal(const Terms& terms, const Step& step, bool is_breach) {
  const std::int64_t window = WindowOf(terms);
  if (std::ssize(recent_) > window) recent_.erase(recent_.begin(), recent_.end() - window);
  recent_.push_back({step.load, is_breach});
  if (is_breach) return std::ranges::max(recent_, {}, &Recent::load).load;
  const auto then = recent_.end() - std::min((window + 1) / 2 + 1, std::ssize(recent_));
  const bool has_held = std::none_of(then, recent_.end(), [](const Recent& one) { return one.is_breach; });
  return has_held ? then->load : std::min(then->load, step.load);
}

void CapacitySearch::Weigh(const Terms& terms, const Step& step, double load, bool is_breach) {
  const Duration day = terms.settings.Day();
  if (!is_breach) carried_.Add(step.end, load, terms.step, day);
  if (odds_.empty()) odds_.emplace_back(load);
  KneeOdds& odds = odds_.front();
  if (const double centre = capacity_.value_or(carried_.Touched()); centre > 0) odds.CentreOn(centre);
  const double days = Seconds(terms.step) / Seconds(day);
  odds.Learn(load, is_breach, days / kDaysBetweenReleases);
  curve_.Fade(std::exp2(-days));
  if (odds.ChanceOfOutage() < kProbably) curve_.Add(step.load, step.signal, WindowOf(terms), terms.goal->limit);
}

void CapacitySearch::KeepToEvidence(const Terms& terms, bool breach_has_ended) {
  const KneeOdds& odds = odds_.front();
  if (!capacity_ && terms.settings.min > 0) Set(terms.settings.min, CapacitySource::kBound);
  if (capacity_ && breach_has_ended) {
    const double knee = odds.Quantile(kMedian);
    if (knee < kSharpFall * *capacity_) curve_ = {};  // That was another release's.
    if (knee < *capacity_) Set(knee, CapacitySource::kKnee);
  }
  const std::optional<double> carried = carried_.ReachedOn(0);
  if (!carried) return;
  double proven = std::min(*carried, odds.Quantile(kProbably));
  // Surges may have shown the knee, though no replica stayed near it for long.
  if (const std::optional<Knee> knee = ReachedKnee(); knee)
    proven = std::max(proven, std::min(kBelowBriefKnee * knee->low, kFurthestUntested * *carried));
  const CapacitySource source = proven == *carried ? CapacitySource::kHistory : CapacitySource::kKnee;
  if (proven > capacity_) {
    capacity_ = proven;
    source_ = source;
  }
  // Something else sets the count, such as the CPU backstop, so what the search has added goes untested.
  if (unfollowed_for_ > terms.settings.every && source_ == CapacitySource::kSearch) Set(proven, source);
}

SearchState CapacitySearch::Search(const Terms& terms, const Step& step) {
  if (!capacity_ || !IsFollowed()) return SearchState::kNotFollowed;
  const double capacity = *Capacity(terms.settings);
  const double bound = Most(terms.settings);
  const double knee = odds_.front().Quantile(kPossibly) * kUnderKnee;
  const double tested = kFurthestUntested * carried_.Touched();
  const double least_step = capacity * (1 + kSmallestRise);
  if (capacity >= bound) return SearchState::kAtBound;
  if (knee < least_step) return SearchState::kAtKnee;
  if (tested < least_step || step.load < kRealLoad * capacity) return SearchState::kWaitingForLoad;
  const bool hurries = IsFarTooLow(terms, step);
  held_for_ += hurries ? kHurry * terms.step : terms.step;
  if (held_for_ >= terms.settings.every) {
    const double factor = hurries ? kFurthestUntested : 1 + NextRise(*terms.goal);
    Set(std::min({factor * capacity, bound, knee, tested}), CapacitySource::kSearch);
  }
  return SearchState::kRising;
}

// But for a rollout's surge.
bool CapacitySearch::HasOnlyHadOneCount() const { return most_replicas_ <= std::ceil(1.25 * fewest_replicas_); }

// Replicas that sat idle at one count have shown next to nothing, and now the load has come.
bool CapacitySearch::IsFarTooLow(const Terms& terms, const Step& step) const {
  return HasOnlyHadOneCount() && step.replicas > 2 * most_replicas_ && !ReachedKnee() &&
         NextRise(*terms.goal) == kLargestRise;
}

double CapacitySearch::NextRise(const Goal& goal) const {
  const double nearness = curve_.MeanSignalBetween(0.9, 1).value_or(goal.limit) / goal.limit;
  double rise = kLargestRise * 2 * (1 - nearness);  // It shrinks from half of the limit on.
  if (const std::optional<Knee> knee = ExtrapolateKnee(curve_, goal.limit))
    rise = std::min(rise, (knee->load / *capacity_ - 1) / 2);
  return std::clamp(rise, kSmallestRise, kLargestRise);
}

std::optional<Knee> CapacitySearch::ReachedKnee() const {
  if (odds_.empty()) return std::nullopt;
  const KneeOdds& odds = odds_.front();
  const Knee knee{odds.Quantile(kSurely), odds.Quantile(kMedian), odds.Quantile(kPossibly), true};
  return knee.high < kWidestKnee * knee.low ? std::optional(knee) : std::nullopt;
}

void CapacitySearch::Set(double capacity, CapacitySource source) {
  capacity_ = capacity;
  source_ = source;
  held_for_ = {};
}

double CapacitySearch::Most(const SearchSettings& settings) const {
  return ceiling_ ? std::min(settings.max, settings.share_of_ceiling * *ceiling_) : settings.max;
}

std::optional<double> CapacitySearch::Capacity(const SearchSettings& settings) const {
  if (!capacity_ && settings.min == 0) return std::nullopt;
  return std::min(std::max(capacity_.value_or(0), settings.min), Most(settings));
}

std::optional<CapacityFinding> CapacitySearch::Finding(const Terms& terms) const {
  const std::optional<double> capacity = Capacity(terms.settings);
  if (!capacity) return std::nullopt;
  CapacityFinding finding{.capacity = *capacity,
                          .source = capacity == capacity_ ? source_ : CapacitySource::kBound,
                          .state = terms.goal ? state_ : SearchState::kNoGoal,
                          .carried = terms.goal ? carried_.ReachedOn(0) : Routine(),
                          .curve = curve_};
  if (terms.goal) finding.knee = ReachedKnee();
  if (terms.goal && !finding.knee) finding.knee = ExtrapolateKnee(curve_, terms.goal->limit);
  if (finding.knee && !finding.knee->was_reached && finding.knee->high < finding.carried) finding.knee.reset();
  finding.may_be_far_too_low = HasOnlyHadOneCount() && !finding.knee && terms.settings.min == 0;
  return finding;
}

}  // namespace foresail
