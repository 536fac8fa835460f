#include "placement/shares.h"

#include <algorithm>

#include "placement/solve.h"

namespace foresail::placement {
namespace {

constexpr std::size_t kPartsPerSlot = 256;  // HAProxy's greatest weight, so finer shares would be lost.
constexpr std::size_t kMostReceiversTried = 8;
constexpr std::size_t kEffortPerStart = 10'000'000;  // In terms of the cost model: about a tenth of a second.

struct Scored {
  Plan plan;
  Score score;

  bool operator<(const Scored& other) const { return score < other.score; }
};

Plan ByCapacity(const Problem& problem) {
  Plan plan = RoundRobin(problem);
  for (std::vector<Portion>& portions : plan) {
    double total = 0;
    for (const Portion& portion : portions) total += problem.instances[portion.instance].capacity;
    for (Portion& portion : portions) portion.share = problem.instances[portion.instance].capacity / total;
  }
  return plan;
}

// Moves `share` of a slot from one instance to another, or all if less than one part would be left.
std::vector<Portion> Moved(std::vector<Portion> portions, std::size_t from, std::size_t to, double share) {
  const auto portion_of = [&](std::size_t instance) {
    return std::find_if(portions.begin(), portions.end(), [&](const Portion& one) { return one.instance == instance; });
  };
  if (const auto giver = portion_of(from); giver->share - share >= 1.0 / kPartsPerSlot) {
    giver->share -= share;
  } else {
    share = giver->share;
    portions.erase(giver);
  }
  const auto receiver = portion_of(to);
  (receiver == portions.end() ? portions.emplace_back(Portion{to, 0}) : *receiver).share += share;
  return portions;
}

// Moves ever smaller shares between instances, while that helps.
class ShareSearch {
 public:
  ShareSearch(const Problem& problem, std::uint64_t seed)
      : problem_(problem), slots_(SlotsOf(problem)), model_(problem), random_(seed) {}

  Scored Judge(Plan plan) {
    const Score score = model_.Evaluate(plan).score;
    return {std::move(plan), score};
  }

  Scored Improve(Plan start) {
    Scored best = Judge(std::move(start));
    evaluations_left_ = kEffortPerStart / MostTerms();
    for (std::size_t parts = kPartsPerSlot; parts > 0;) {
      const Score before = best.score;
      for (std::size_t slot = 0; slot < slots_.size(); ++slot) {
        Shift(best, slot, static_cast<double>(parts) / kPartsPerSlot);
      }
      if (!(best.score < before)) parts /= 2;
    }
    return best;
  }

 private:
  // That an evaluation adds up.
  std::size_t MostTerms() const {
    std::size_t terms = problem_.machines.size();
    for (const Slot& slot : slots_) {
      const std::size_t machines = std::min(slot.candidates.size(), problem_.machines.size());
      const std::size_t hops = problem_.classes[slot.request_class].chain[slot.stage].after.size();
      terms += slot.candidates.size() + hops * machines * machines / 4;
    }
    return terms;
  }

  // Offers a share of each of the slot's instances to the others.
  void Shift(Scored& best, std::size_t slot, double share) {
    const std::vector<std::size_t>& candidates = slots_[slot].candidates;
    for (const Portion& giver : std::vector(best.plan[slot])) {
      const std::size_t first = random_.Below(candidates.size());
      for (std::size_t i = 0; i < std::min(candidates.size(), kMostReceiversTried) && evaluations_left_ > 0; ++i) {
        const std::size_t receiver = candidates[(first + i) % candidates.size()];
        if (receiver != giver.instance &&
            TryInstead(best, slot, Moved(best.plan[slot], giver.instance, receiver, share)))
          break;
      }
    }
  }

  bool TryInstead(Scored& best, std::size_t slot, std::vector<Portion> portions) {
    --evaluations_left_;
    best.plan[slot].swap(portions);
    const Score score = model_.Evaluate(best.plan).score;
    const bool better = score < best.score;
    if (better) {
      best.score = score;
    } else {
      best.plan[slot].swap(portions);
    }
    return better;
  }

  const Problem& problem_;
  std::vector<Slot> slots_;
  CostModel model_;
  Random random_;
  std::size_t evaluations_left_ = 0;
};

// One start suits a light load, and the other a heavy one.
Scored PlaceAfresh(const Problem& problem, ShareSearch& search, std::uint64_t seed) {
  return std::min({search.Improve(ChooseInstances(problem, seed).plan), search.Improve(ByCapacity(problem)),
                   search.Judge(RoundRobin(problem))});
}

}  // namespace

Plan PlaceShares(const Problem& problem, std::uint64_t seed) {
  ShareSearch search(problem, seed);
  return PlaceAfresh(problem, search, seed).plan;
}

Plan Replan(const Problem& problem, const Plan& present, double min_gain, std::uint64_t seed) {
  ShareSearch search(problem, seed);
  const Scored kept = search.Judge(WithoutDown(problem, present));
  const Scored fresh = std::min({search.Improve(kept.plan), PlaceAfresh(problem, search, seed)});
  const bool clearly_better = fresh.score.excess < (1 - min_gain) * kept.score.excess ||
                              (fresh < kept && fresh.score.fit < (1 - min_gain) * kept.score.fit);
  return clearly_better ? fresh.plan : kept.plan;
}

}  // namespace foresail::placement
