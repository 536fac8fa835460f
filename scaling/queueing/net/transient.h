#pragma once

#include "scaling/queueing/net/markov_chain.h"

namespace foresail {

// Follows a chain's chances through time by uniformisation: a clock ticks at random, as fast as the fastest state is
// left, and each tick is a step of a discrete chain. A step sweeps only the window of states that are at all likely,
// and is quickest when most moves are between neighbours. Chances are good to about 1e-5.
class Transient {
 public:
  explicit Transient(MarkovChain chain);

  // Throws NetTooLarge.
  void Advance(double seconds, Budget& budget);

  // The mean of `value`, a function of a marking.
  double Expect(const auto& value) const {
    double sum = 0;
    for (int i = now_.begin; i < now_.end; ++i) sum += now_.chances[i] * static_cast<double>(value(states_[i - kPad]));
    return sum;
  }

  // The markings that are at all likely, with their chances.
  std::vector<WeightedMarking> Markings() const;

 private:
  static constexpr int kPad = 2;  // Slots at each end of the arrays, so that a sweep has no edge cases.

  // The chances outside [begin, end) are 0.
  struct Window {
    std::vector<float> chances;
    int begin = 0;
    int end = 0;
  };
  struct Jump {
    int from;
    int to;
    float chance;
  };

  // Returns the work that it took.
  double Step();

  std::vector<Marking> states_;
  double tick_rate_ = 0;
  // The chance, at a tick, of each way into a state.
  std::vector<float> from_below_;
  std::vector<float> from_itself_;
  std::vector<float> from_above_;
  std::vector<Jump> jumps_;  // The other moves, sorted by `from`.
  Window now_;
  std::vector<float> next_;  // Also 0 outside the window.
};

}  // namespace foresail
