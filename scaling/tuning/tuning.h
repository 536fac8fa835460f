#pragma once

#include <optional>

#include "series/time.h"

namespace foresail {

// Until a series' past has shown a better one.
inline constexpr double kUsualPrice = 20;

// How far above the expected load to plan.
struct Margin {
  double price = kUsualPrice;         // What late work costs, over the cost of the replicas that would have done it.
  std::optional<double> utilisation;  // With this, the forecast is ignored, as by an HPA at this share of the capacity.

  bool operator==(const Margin&) const = default;
};

// Day after day, more of the load has been late than the objective allows.
struct Shortfall {
  double late = 0;  // A share of the load.
  bool is_for_max = false;
  bool quick_start_would_do = false;
  std::optional<double> replicas_to_meet;  // As a multiple of those that run.

  void Persist(auto& archive) { archive(late, is_for_max, quick_start_would_do, replicas_to_meet); }
};

// What one series' past says that the `foresail` policy should do.
struct Tuning {
  Margin margin;
  Duration hold{};
  double floor = 0;    // A load to stay ready for.
  double typical = 0;  // The load that requests come in, on average.
  double highest = 0;  // It fades over weeks.
  std::optional<Shortfall> shortfall;
};

}  // namespace foresail
