#include "bench/placement/rivals.h"

#include <algorithm>

#include "placement/fish_swarm.h"

namespace foresail::placement {
namespace {

constexpr double kInertia = 0.6;
constexpr double kAcceleration = 2;
constexpr double kTopSpeed = kAxisLength / 5;
constexpr double kCrossover = 0.7;
constexpr double kMutation = 0.01;

template <typename Genes>
struct Tried {
  Genes genes;
  Score score;

  bool operator<(const Tried& other) const { return score < other.score; }
};

template <typename Genes>
Tried<Genes> Try(Search& search, const Genes& genes) {
  return {genes, search.Try(genes)};
}

}  // namespace

void RunParticleSwarm(Search& search) {
  struct Particle {
    Position position;
    std::vector<double> velocity;
    Tried<Position> best;
  };
  Random& random = search.random();
  std::vector<Particle> particles(kPopulation);
  Tried<Position> best;
  for (Particle& particle : particles) {
    const Position position = search.RandomPosition();
    particle = {position, std::vector<double>(position.size()), Try(search, position)};
    best = std::min(best, particle.best);
  }
  for (std::size_t turn = 0; search.evaluations_left() > 0; ++turn) {
    auto& [position, velocity, own_best] = particles[turn % kPopulation];
    for (std::size_t i = 0; i < position.size(); ++i) {
      double pull = random.Fraction() * (own_best.genes[i] - position[i]);
      pull += random.Fraction() * (best.genes[i] - position[i]);
      velocity[i] = std::clamp(kInertia * velocity[i] + kAcceleration * pull, -kTopSpeed, kTopSpeed);
      position[i] = std::clamp(position[i] + velocity[i], 0.0, kAxisLength);
    }
    own_best = std::min(own_best, Try(search, position));
    best = std::min(best, own_best);
  }
}

// With tournaments of two and one-point crossover. The best of each generation lives on.
void RunGeneticAlgorithm(Search& search) {
  Random& random = search.random();
  std::vector<Tried<Choice>> parents(kPopulation);
  for (Tried<Choice>& one : parents) one = Try(search, search.RandomChoice());
  const auto select = [&] {
    return std::min({parents[random.Below(kPopulation)], parents[random.Below(kPopulation)]}).genes;
  };
  while (search.evaluations_left() > 0) {
    std::vector children{*std::min_element(parents.begin(), parents.end())};
    while (children.size() < kPopulation) {
      Choice child = select();
      const Choice mate = select();
      const std::size_t cut = random.Fraction() < kCrossover ? random.Below(child.size()) : child.size();
      for (std::size_t slot = 0; slot < child.size(); ++slot) {
        if (slot >= cut) child[slot] = mate[slot];
        if (random.Fraction() < kMutation) child[slot] = random.Below(search.slots()[slot].candidates.size());
      }
      children.push_back(Try(search, child));
    }
    parents = std::move(children);
  }
}

void RunGreedy(Search& search) {
  while (search.evaluations_left() > 0) {
    Tried<Choice> best = Try(search, search.RandomChoice());
    for (std::size_t slot = 0; slot < best.genes.size(); ++slot) {
      Choice choice = best.genes;
      for (choice[slot] = 0; choice[slot] < search.slots()[slot].candidates.size(); ++choice[slot]) {
        best = std::min(best, Try(search, choice));
      }
    }
  }
}

}  // namespace foresail::placement
