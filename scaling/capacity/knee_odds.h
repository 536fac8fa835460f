#pragma once

#include <array>
#include <cstddef>

namespace foresail {

// How likely each load is to be the highest that a replica can carry, given when the goal held and when it broke.
//
// A breach has three possible causes: the load, a noisy signal, or an outage that has nothing to do with the load. And
// at any step a release may change what a replica carries. Bayes' rule weighs them all, so a breach counts against a
// load only as far as it came with that load, left with it, and came back with it.
class KneeOdds {
 public:
  static constexpr std::size_t kLevels = 128;
  static constexpr std::size_t kKinds = 5;  // Of signal: how sharply it gives way, and how noisy it is.

  KneeOdds() = default;

  // Nothing is known, but that the answer is not far below `load`.
  explicit KneeOdds(double load);

  // One step, with this load on each ready replica. A release comes in a step with the chance `of_release`.
  void Learn(double load, bool is_breach, double of_release);

  // Keeps the levels near this load. Those that fall off either end are merged.
  void CentreOn(double load);

  // With this chance, a replica carries less than the result. Infinite if that is past every level.
  double Quantile(double chance) const;

  // That the last step was an outage.
  double ChanceOfOutage() const;

  bool IsInBreach() const { return steps_in_breach_ > 0; }

  void Persist(auto& archive) { archive(first_level_, steps_in_breach_, well_, in_outage_); }

 private:
  using Row = std::array<float, kLevels>;  // The last stands for all that are higher too.

  void AllowForRelease(double chance);
  Row OverAllKinds() const;

  int first_level_ = 0;
  int steps_in_breach_ = 0;
  std::array<Row, kKinds> well_{};
  std::array<Row, kKinds> in_outage_{};
};

}  // namespace foresail
