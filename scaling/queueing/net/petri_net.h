#pragma once

#include <array>
#include <vector>

namespace foresail {

inline constexpr int kMostPlaces = 12;

// The tokens in each place.
using Marking = std::array<int, kMostPlaces>;

struct Arc {
  int place = 0;
  int tokens = 1;
};

struct Transition {
  enum class Kind {
    kImmediate,       // Fires before any time passes.
    kSingleServer,    // Fires after an exponential time.
    kInfiniteServer,  // The same, with a clock for each time over that it is enabled.
  };

  Kind kind = Kind::kImmediate;
  std::vector<Arc> takes;  // Not empty, and no place twice.
  std::vector<Arc> gives;
  double rate = 1;   // A second. For an immediate one, its weight against the others that are enabled.
  int priority = 0;  // Of the immediate ones that are enabled, only the highest compete.

  bool IsEnabled(const Marking& marking) const;

  // 0 unless it is enabled.
  double RateIn(const Marking& marking) const;

  Marking Fire(Marking marking) const;
};

struct WeightedMarking {
  Marking marking{};
  double weight = 1;
};

// A generalised stochastic Petri net. Its immediate transitions must form no loop.
struct PetriNet {
  std::vector<Transition> transitions;

  // Appends the markings in which the immediate transitions may come to rest, and shares the weight between them.
  void Settle(WeightedMarking from, std::vector<WeightedMarking>& settled) const;
};

}  // namespace foresail
