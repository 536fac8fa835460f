#include "placement/fish_swarm.h"

#include <algorithm>

namespace foresail::placement {
namespace {

constexpr double kVisual = 2.5;
constexpr double kStep = 0.3;
constexpr double kCrowding = 0.618;
constexpr int kTries = 50;

struct Fish {
  Position position;
  Score score;

  bool operator<(const Fish& other) const { return score < other.score; }
};

double Distance(const Position& a, const Position& b) {
  double squares = 0;
  for (std::size_t i = 0; i < a.size(); ++i) squares += (a[i] - b[i]) * (a[i] - b[i]);
  return std::sqrt(squares);
}

class Swarm {
 public:
  explicit Swarm(Search& search) : search_(search) {
    school_.reserve(kPopulation);
    while (school_.size() < kPopulation) school_.push_back(At(search.RandomPosition()));
  }

  void Move(std::size_t index) {
    Fish& fish = school_[index];
    std::vector<const Fish*> neighbours;
    for (const Fish& other : school_) {
      if (&other != &fish && Distance(fish.position, other.position) < kVisual) neighbours.push_back(&other);
    }
    if (!neighbours.empty()) {
      fish = std::min({fish, Gather(fish, neighbours), Follow(fish, neighbours), Prey(fish)});
    } else if (const Fish& best = *std::min_element(school_.begin(), school_.end()); &best != &fish) {
      fish = Towards(fish, best.position);
    }
  }

 private:
  Fish At(Position position) {
    const Score score = search_.Try(position);
    return {std::move(position), score};
  }

  Fish Towards(const Fish& fish, const Position& goal) {
    const double distance = Distance(fish.position, goal);
    const double part = distance > 0 ? std::min(1.0, kStep * search_.random().Fraction() / distance) : 0;
    Position position = fish.position;
    for (std::size_t i = 0; i < position.size(); ++i) position[i] += part * (goal[i] - position[i]);
    return At(std::move(position));
  }

  Fish Near(const Fish& fish, double reach) {
    Position position = fish.position;
    for (double& x : position) x = std::clamp(x + search_.random().Between(-reach, reach), 0.0, kAxisLength);
    return At(std::move(position));
  }

  // The paper's swarming.
  Fish Gather(const Fish& fish, const std::vector<const Fish*>& neighbours) {
    const auto count = static_cast<double>(neighbours.size());
    if (count / kPopulation >= kCrowding) return Near(fish, kStep);
    Position centre(fish.position.size());
    for (const Fish* other : neighbours) {
      for (std::size_t i = 0; i < centre.size(); ++i) centre[i] += other->position[i] / count;
    }
    return Towards(fish, centre);
  }

  Fish Follow(const Fish& fish, const std::vector<const Fish*>& neighbours) {
    const Fish& best = **std::min_element(neighbours.begin(), neighbours.end(), [](auto a, auto b) { return *a < *b; });
    return best < fish ? Towards(fish, best.position) : fish;
  }

  Fish Prey(const Fish& fish) {
    for (int i = 0; i < kTries; ++i) {
      if (const Fish seen = Near(fish, kVisual); seen < fish) return Towards(fish, seen.position);
    }
    return Near(fish, kStep);
  }

  Search& search_;
  std::vector<Fish> school_;
};

}  // namespace

void RunFishSwarm(Search& search, int evaluations_to_leave) {
  Swarm swarm(search);
  for (std::size_t turn = 0; search.evaluations_left() > evaluations_to_leave; ++turn) swarm.Move(turn % kPopulation);
}

}  // namespace foresail::placement
