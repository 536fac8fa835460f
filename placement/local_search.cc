#include "placement/local_search.h"

#include <algorithm>
#include <numeric>

namespace foresail::placement {
namespace {

constexpr int kShortlistedPerMachine = 3;
constexpr int kStartsPerShortlist = 12;

class LocalSearch {
 public:
  explicit LocalSearch(Search& search) : search_(search), shortlists_(search.slots().size()) {}

  // Tries every candidate of each slot in the best choice, and shortlists those that do best on each machine.
  void Survey() {
    for (std::size_t slot = 0; slot < shortlists_.size(); ++slot) {
      Choice choice = search_.best();
      std::vector<Score> scores(search_.slots()[slot].candidates.size());
      for (choice[slot] = 0; choice[slot] < scores.size(); ++choice[slot]) scores[choice[slot]] = search_.Try(choice);
      std::vector<std::size_t> ranking(scores.size());
      std::iota(ranking.begin(), ranking.end(), 0);
      std::stable_sort(ranking.begin(), ranking.end(), [&](auto a, auto b) { return scores[a] < scores[b]; });
      std::vector<int> listed(search_.problem().machines.size());
      std::erase_if(ranking,
                    [&](std::size_t place) { return ++listed[MachineOf(slot, place)] > kShortlistedPerMachine; });
      shortlists_[slot] = std::move(ranking);
    }
  }

  void StartNearby() {
    Choice choice = search_.best();
    constexpr std::array kMoves{&LocalSearch::Relocate, &LocalSearch::Unite, &LocalSearch::Scatter};
    do {
      (this->*kMoves.at(search_.random().Below(kMoves.size())))(choice);
    } while (search_.random().Below(2) == 0);
    Descend(choice);
  }

 private:
  std::size_t MachineOf(std::size_t slot, std::size_t place) const {
    return search_.problem().instances[search_.slots()[slot].candidates[place]].machine;
  }

  // Moving one stage alone adds hops, even where moving several would gain.
  void Relocate(Choice& choice) {
    Random& random = search_.random();
    const std::size_t request_class = random.Below(search_.problem().classes.size());
    const std::size_t machine = random.Below(search_.problem().machines.size());
    const std::size_t stages = search_.problem().classes[request_class].chain.size();
    const std::size_t first = random.Below(2) == 0 ? 0 : random.Below(stages);
    const std::size_t last = random.Below(2) == 0 ? stages : first + random.Below(stages - first);
    for (std::size_t slot = 0; slot < choice.size(); ++slot) {
      const Slot& where = search_.slots()[slot];
      if (where.request_class != request_class || where.stage < first || where.stage > last) continue;
      const auto there = std::find_if(shortlists_[slot].begin(), shortlists_[slot].end(),
                                      [&](std::size_t place) { return MachineOf(slot, place) == machine; });
      if (there != shortlists_[slot].end()) choice[slot] = *there;
    }
  }

  // An instance takes its room once, however many classes share it. So they can only leave it together.
  void Unite(Choice& choice) {
    const std::size_t leader = search_.random().Below(choice.size());
    const std::size_t place = shortlists_[leader][search_.random().Below(shortlists_[leader].size())];
    for (std::size_t slot = 0; slot < choice.size(); ++slot) {
      if (search_.slots()[slot].candidates[0] == search_.slots()[leader].candidates[0]) choice[slot] = place;
    }
  }

  void Scatter(Choice& choice) {
    Random& random = search_.random();
    for (std::size_t moves = 2 + random.Below(choice.size()); moves > 0; --moves) {
      const std::size_t slot = random.Below(choice.size());
      choice[slot] = shortlists_[slot][random.Below(shortlists_[slot].size())];
    }
  }

  void Descend(Choice& choice) {
    Score score = search_.Try(choice);
    std::size_t slot = search_.random().Below(choice.size());
    for (std::size_t settled = 0; settled < choice.size(); ++settled, slot = (slot + 1) % choice.size()) {
      const std::size_t before = choice[slot];
      std::size_t kept = before;
      for (const std::size_t place : shortlists_[slot]) {
        if (place == before) continue;
        choice[slot] = place;
        if (const Score tried = search_.Try(choice); tried < score) {
          score = tried;
          kept = place;
          settled = 0;
        }
      }
      choice[slot] = kept;
    }
  }

  Search& search_;
  std::vector<std::vector<std::size_t>> shortlists_;  // For each slot, the places of the candidates worth trying.
};

}  // namespace

void RunLocalSearch(Search& search) {
  LocalSearch local(search);
  while (search.evaluations_left() > 0) {
    local.Survey();
    for (int start = 0; start < kStartsPerShortlist; ++start) local.StartNearby();
  }
}

}  // namespace foresail::placement
