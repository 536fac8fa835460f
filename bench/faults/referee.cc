#include "bench/faults/referee.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "bench/faults/truth.h"
#include "engine/samples.h"

namespace foresail::faults {
namespace {

using namespace std::chrono_literals;

constexpr Duration kKeepFor = 8 * kTick;

// Such a load need not be held, and nor need the count that follows it.
bool IsMadeUp(double load) { return load > 1.01 * kHighestLoad; }

bool IsSound(const Band& band) {
  return std::isfinite(band.p99) && 0 <= band.p50 && band.p50 <= band.p90 && band.p90 <= band.p99;
}

}  // namespace

void Referee::Witness(const Reply& reply) {
  if (reply.rule != app_.rule) return;
  const auto ours = std::find_if(reply.series.begin(), reply.series.end(),
                                 [&](const GridSeries& series) { return series.labels == app_.labels; });
  const std::span<const double> values = ours == reply.series.end() ? std::span<const double>() : ours->values;
  if (reply.reads == Reads::kCurrent && !values.empty() && IsLoad(values[0])) current_ = static_cast<int>(values[0]);
  if (reply.reads == Reads::kHistory && !schedule_.Find(Kind::kOutage, app_.rule, reply.asked, reply.reads)) {
    history_answered_ = true;
  }
  if (reply.reads == Reads::kLiveLoad) WitnessLiveLoad(reply, values);
  // Without `current`, history is all that a new process has.
  const bool blind = reply.reads == Reads::kHistory && ours == reply.series.end() && !schedule_.HasCurrent(app_.rule);
  if (blind || reply.lies || schedule_.Find(Kind::kClockJump, app_.rule, reply.asked)) {
    std::erase_if(evidence_, [](const Evidence& one) { return one.inherited; });
  }
}

void Referee::WitnessLiveLoad(const Reply& reply, std::span<const double> values) {
  // A read of late samples spans several instants, of which the rule may take any.
  std::vector<double> loads;
  std::copy_if(values.begin(), values.end(), std::back_inserter(loads), IsLoad);
  // A new process cannot know what came before, and nor can one that has long asked nothing.
  const bool after_silence = reply.instant - std::exchange(last_instant_, reply.instant) > kKeepFor;
  if (after_silence) last_blank_ = reply.asked - kTick;
  if (std::exchange(restart_due_, false)) restarted_ = true;
  last_asked_ = (loads.empty() ? last_blank_ : last_load_) = reply.asked;
  if (loads.empty()) return;

  const auto [lowest, highest] = std::minmax_element(loads.begin(), loads.end());
  if (!IsMadeUp(*highest)) evidence_.push_back({std::min(reply.asked, reply.instant), *lowest, reply.lag});
  // A clock that is set forward a little shortens the hold by as much.
  clock_lead_ = std::max(reply.instant - reply.asked, Duration{});
}

void Referee::NoteRestart() {
  last_instant_ = {};
  history_answered_ = inflated_ = false;
  NoteClockSetBack();
}

void Referee::NoteClockSetBack() {
  restart_due_ = true;
  // History has a load only to within an interval, and nothing that a fault made up.
  std::erase_if(evidence_, [&](const Evidence& one) {
    return schedule_.Find(Kind::kClockJump, app_.rule, one.time) ||
           schedule_.Find(Kind::kCounterReset, app_.rule, one.time) ||
           schedule_.Find(Kind::kWildSamples, app_.rule, one.time) ||
           schedule_.Find(Kind::kWildSamples, app_.rule, one.time - 1min);
  });
  const std::vector<Evidence> seen = evidence_;
  for (Evidence& one : evidence_) {
    if (std::exchange(one.inherited, true)) continue;
    for (const Evidence& other : seen) {
      const Duration earlier_by = (one.time - one.lag) - (other.time - other.lag);
      if (!other.inherited && earlier_by > 0s && earlier_by < 2 * kTick) one.load = std::min(one.load, other.load);
    }
    one.time -= kTick + one.lag;
  }
}

void Referee::Judge(Timestamp now, const RuleConfig& rule, const SeriesStatus* series) {
  if (series) JudgeValues(now, rule, *series);
  if (now >= schedule_.calm() + kServesAgainWithin) JudgeRecovery(now, rule, series);
  std::erase_if(evidence_,
                [&](const Evidence& one) { return one.time <= now + clock_lead_ - rule.engine.policy->hold; });
  if (series && series->load) {
    follows_made_up_load_ = IsMadeUp(*series->load);
    // Only a start leaves such a rule with a load and no count, and a clock that is set back may bring one late.
    if (!series->desired && !rule.scale->current) restarted_ = true;
  }
  if (!series || !series->desired) return;
  // A new process knows the last count only by `current`. Without that, it must still find the hold in the history.
  const bool is_first = std::exchange(restarted_, restarted_ && follows_made_up_load_ && !rule.scale->current);
  if (is_first && rule.scale->current && !inflated_) standing_ = current_;
  const std::string excess = FindExcess(schedule_, app_, rule, now, *series->desired);
  Require(excess.empty(), now, excess);
  if (*series->desired < std::min(standing_, Bound(rule.scale->max))) {
    JudgeFall(now, rule, *series->desired, is_first && !rule.scale->current);
  }
  standing_ =
      follows_made_up_load_ || (!series->load && !is_first) ? std::min(standing_, *series->desired) : *series->desired;
  inflated_ = *series->desired > standing_;
}

void Referee::JudgeExpiry(Timestamp now, const RuleConfig& rule, const SeriesStatus* series) const {
  if (!series || (!series->desired && !series->load && !series->forecast)) return;
  // To a process that was frozen meanwhile, a clock that is set back has just stood still.
  const Fault* jump = schedule_.Find(Kind::kClockJump, app_.rule, now);
  if (jump && jump->amount < 0s && schedule_.Find(Kind::kFreeze, app_.rule, jump->from)) return;
  // A step back of the clock by up to an interval goes unnoticed, and lengthens a value's life by as much.
  Require(now - last_load_ <= rule.engine.keep_for + 2 * rule.interval, now, "a value has outlived its expiry");
}

void Referee::JudgeValues(Timestamp now, const RuleConfig& rule, const SeriesStatus& series) const {
  const auto is_within_bounds = [&](std::optional<int> count) {
    return !count || (*count >= Bound(rule.scale->min) && *count <= Bound(rule.scale->max));
  };
  Require(is_within_bounds(series.desired), now, "the count is out of bounds");
  if (const auto& decision = series.decision) {
    Require(is_within_bounds(decision->proposal.reactive) && is_within_bounds(decision->proposal.predictive), now,
            "PR or RR is out of bounds");
  }
  Require(!series.load || (std::isfinite(*series.load) && *series.load >= 0), now, "the load is no load");
  Require(!series.learnt || (series.learnt->capacity >= kLeastCapacity && series.learnt->capacity <= kMostCapacity),
          now, "the capacity is out of bounds");
  if (const auto& forecast = series.forecast) {
    Require(std::all_of(forecast->bands.begin(), forecast->bands.end(), IsSound), now, "the forecast is unsound");
  }
}

void Referee::JudgeFall(Timestamp now, const RuleConfig& rule, int desired, bool unawares) const {
  const auto require = [&](bool holds, std::string_view otherwise) {
    if (!holds) Require(false, now, fmt::format("the count fell from {} to {} {}", standing_, desired, otherwise));
  };
  require(last_load_ == last_asked_, "without a load");
  require(history_answered_, "before any history was read");
  // The fall may have been decided before the gap, by an evaluation so slow that its count expired unseen. Or it
  // is from a count that wild samples made.
  const Fault* slow = schedule_.Find(Kind::kSlowReply, app_.rule, last_blank_, Reads::kLiveLoad);
  const bool was_due = (slow && slow->amount > kKeepFor) || standing_ > Need(rule, kWidestMargin * kHighestLoad);
  require(unawares || was_due || last_asked_ - last_blank_ >= rule.engine.policy->rate_window,
          "within a rate window of a gap");
  const std::string shortfall = FindShortfall(schedule_, app_, rule, now, desired);
  require(unawares || shortfall.empty(), shortfall);
  for (const Evidence& one : evidence_) {
    require(desired >= Need(rule, one.load),
            fmt::format("though the load was {:.0f} only {}s before", one.load, Seconds(now - one.time)));
  }
}

void Referee::JudgeRecovery(Timestamp now, const RuleConfig& rule, const SeriesStatus* series) const {
  const int need = Need(rule, app_.true_load.back().value);
  Require(series && series->desired >= need, now, "the faults are over, but the load is not served");
  if (!series || now < schedule_.end()) return;
  Require(series->state == State::kReady, now, "the faults are long over, but there is no forecast");
  Require(rule.engine.policy->kind != PolicyKind::kReactive || series->desired == need, now,
          "the faults are long over, but the count has not come down");
}

void Referee::Require(bool holds, Timestamp now, std::string_view otherwise) const {
  if (holds) return;
  throw Violation{fmt::format("at {}s, in {}{}: {}", Seconds(now - schedule_.start), kRuleNames[app_.rule],
                              app_.labels.ToString(), otherwise)};
}

}  // namespace foresail::faults
