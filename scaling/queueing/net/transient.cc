#include "scaling/queueing/net/transient.h"

#include <algorithm>

#include "scaling/queueing/net/poisson.h"

namespace foresail {
namespace {

constexpr float kNegligible = 1e-10F;
constexpr double kUpdatesToStartAStep = 100;
constexpr double kUpdatesToJump = 6;

}  // namespace

Transient::Transient(MarkovChain chain) : states_(std::move(chain.states)) {
  const int size = static_cast<int>(states_.size()) + 2 * kPad;
  from_below_ = from_itself_ = from_above_ = next_ = std::vector<float>(size);
  now_ = {next_, kPad, size - kPad};
  std::copy(chain.start.begin(), chain.start.end(), now_.chances.begin() + kPad);
  while (now_.chances[now_.begin] == 0) ++now_.begin;
  while (now_.chances[now_.end - 1] == 0) --now_.end;

  std::vector<double> leaving(size);
  for (const MarkovChain::Move& move : chain.moves) leaving[move.from + kPad] += move.rate;
  tick_rate_ = *std::max_element(leaving.begin(), leaving.end());
  if (tick_rate_ == 0) return;
  for (int i = 0; i < size; ++i) from_itself_[i] = static_cast<float>(1 - leaving[i] / tick_rate_);
  for (const auto& [from, to, rate] : chain.moves) {
    const auto chance = static_cast<float>(rate / tick_rate_);
    if (std::abs(to - from) == 1) {
      (from < to ? from_below_ : from_above_)[to + kPad] += chance;
    } else {
      jumps_.push_back({from + kPad, to + kPad, chance});
    }
  }
}

void Transient::Advance(double seconds, Budget& budget) {
  if (tick_rate_ * seconds == 0) return;
  budget.Require(tick_rate_ * seconds * kUpdatesToStartAStep);
  const Poisson ticks(tick_rate_ * seconds);
  for (std::int64_t tick = 0; tick < ticks.first; ++tick) budget.Spend(Step());

  budget.Spend(static_cast<double>(next_.size()));
  Window mean{std::vector<float>(next_.size()), now_.begin, now_.end};
  for (const double chance : ticks.chances) {
    const auto weight = static_cast<float>(chance);
    for (int i = now_.begin; i < now_.end; ++i) mean.chances[i] += weight * now_.chances[i];
    mean.begin = std::min(mean.begin, now_.begin);
    mean.end = std::max(mean.end, now_.end);
    budget.Spend(2 * Step());
  }
  // Rounding and what was dropped must not add up.
  const double sum = std::accumulate(&mean.chances[mean.begin], &mean.chances[mean.end], 0.0);
  for (int i = mean.begin; i < mean.end; ++i) mean.chances[i] /= static_cast<float>(sum);
  now_ = std::move(mean);
}

double Transient::Step() {
  std::vector<float>& now = now_.chances;
  int begin = now_.begin - 1;
  int end = now_.end + 1;
  for (int i = begin; i < end; ++i) {
    next_[i] = from_below_[i] * now[i - 1] + from_itself_[i] * now[i] + from_above_[i] * now[i + 1];
  }
  double work = kUpdatesToStartAStep;
  auto jump = std::partition_point(jumps_.begin(), jumps_.end(), [&](const Jump& one) { return one.from < begin; });
  for (; jump != jumps_.end() && jump->from < now_.end; ++jump) {
    next_[jump->to] += jump->chance * now[jump->from];
    begin = std::min(begin, jump->to);
    end = std::max(end, jump->to + 1);
    work += kUpdatesToJump;
  }
  work += end - begin;

  for (; next_[begin] < kNegligible; ++begin) next_[begin] = now[begin] = 0;
  for (; next_[end - 1] < kNegligible; --end) next_[end - 1] = now[end - 1] = 0;
  now.swap(next_);
  now_.begin = begin;
  now_.end = end;
  return work;
}

std::vector<WeightedMarking> Transient::Markings() const {
  std::vector<WeightedMarking> markings;
  for (int i = now_.begin; i < now_.end; ++i) {
    if (now_.chances[i] > 0) markings.push_back({states_[i - kPad], now_.chances[i]});
  }
  return markings;
}

}  // namespace foresail
