#include <Eigen/SparseLU>

#include <algorithm>

#include "scaling/queueing/net/markov_chain.h"

namespace foresail {

// Each solve moves the chances on by an exponential time that is very long. Unlike the balance equations with a row of
// ones, this keeps the matrix sparse, and has one answer even if some states are never returned to.
std::vector<double> SteadyState(const MarkovChain& chain) {
  constexpr double kMovesInALongTime = 1e13;
  constexpr int kMostSolves = 20;
  constexpr double kSettled = 1e-13;

  double fastest = 0;
  for (const MarkovChain::Move& move : chain.moves) fastest = std::max(fastest, move.rate);
  const auto size = static_cast<int>(chain.states.size());
  std::vector<Eigen::Triplet<double>> entries;
  entries.reserve(size + 2 * chain.moves.size());
  for (int state = 0; state < size; ++state) entries.emplace_back(state, state, 1 / kMovesInALongTime);
  for (const auto& [from, to, rate] : chain.moves) {
    entries.emplace_back(from, from, rate / fastest);
    entries.emplace_back(to, from, -rate / fastest);
  }
  Eigen::SparseMatrix<double> matrix(size, size);
  matrix.setFromTriplets(entries.begin(), entries.end());
  const Eigen::SparseLU<Eigen::SparseMatrix<double>> solver(matrix);
  if (solver.info() != Eigen::Success) throw std::runtime_error("cannot solve the net: " + solver.lastErrorMessage());

  Eigen::VectorXd chances = Eigen::VectorXd::Map(chain.start.data(), size);
  for (int solve = 0; solve < kMostSolves; ++solve) {
    Eigen::VectorXd later = solver.solve(chances);
    later /= later.sum();
    chances.swap(later);
    if ((chances - later).lpNorm<1>() < kSettled) break;
  }
  return {chances.begin(), chances.end()};
}

}  // namespace foresail
