#include "scaling/queueing/net/markov_chain.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <unordered_map>

namespace foresail {
namespace {

constexpr double kUpdatesToExploreAState = 2000;

struct MarkingHash {
  std::size_t operator()(const Marking& marking) const {
    std::size_t hash = 0;
    for (const int tokens : marking) hash = hash * 1'000'003 + tokens;
    return hash;
  }
};

MarkovChain Sorted(MarkovChain chain) {
  std::vector<int> order(chain.states.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](int a, int b) { return chain.states[a] < chain.states[b]; });
  MarkovChain sorted{.moves = std::move(chain.moves)};
  std::vector<int> rank(order.size());
  for (const int state : order) {
    rank[state] = static_cast<int>(sorted.states.size());
    sorted.states.push_back(chain.states[state]);
    sorted.start.push_back(chain.start[state]);
  }
  for (MarkovChain::Move& move : sorted.moves) move = {rank[move.from], rank[move.to], move.rate};
  std::stable_sort(sorted.moves.begin(), sorted.moves.end(),
                   [](const auto& a, const auto& b) { return a.from < b.from; });
  return sorted;
}

}  // namespace

void CheckStates(double states, const Budget& budget) {
  if (states > kMostStates) {
    throw NetTooLarge(fmt::format("the Petri net would have {:.0f} states, and the limit is {}", states, kMostStates));
  }
  budget.Require(states * kUpdatesToExploreAState);
}

MarkovChain Explore(const PetriNet& net, std::span<const WeightedMarking> start, Budget& budget) {
  MarkovChain chain;
  std::unordered_map<Marking, int, MarkingHash> numbers;
  const auto number_of = [&](const Marking& marking) {
    const auto [entry, is_new] = numbers.try_emplace(marking, static_cast<int>(numbers.size()));
    if (is_new) {
      CheckStates(static_cast<double>(numbers.size()), budget);
      chain.states.push_back(marking);
      chain.start.push_back(0);
    }
    return entry->second;
  };

  std::vector<WeightedMarking> settled;
  for (const WeightedMarking& one : start) net.Settle(one, settled);
  for (const auto& [marking, chance] : settled) chain.start[number_of(marking)] += chance;
  for (int from = 0; from < std::ssize(chain.states); ++from) {
    settled.clear();
    for (const Transition& transition : net.transitions) {
      const double rate = transition.RateIn(chain.states[from]);  // No immediate one is enabled in a state.
      if (rate > 0) net.Settle({transition.Fire(chain.states[from]), rate}, settled);
    }
    for (const auto& [marking, rate] : settled) {
      if (const int to = number_of(marking); to != from) chain.moves.push_back({from, to, rate});
    }
  }
  budget.Spend(static_cast<double>(chain.states.size()) * kUpdatesToExploreAState);
  return Sorted(std::move(chain));
}

}  // namespace foresail
