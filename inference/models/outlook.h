#pragma once

#include <optional>

#include "inference/features/variates.h"
#include "series/forecast.h"

namespace foresail {

// A coarse forecast, for people to look at. Every series has one, so its bounds are worked out only when it is shown.
struct Outlook {
  StepIndex origin = 0;
  Duration step{};
  std::vector<float> usual;  // The load of each step after `origin`.
  Band misses;               // How far each bound lies above that, as a share of it plus `floor`.
  float floor = 0;           // Keeps a quiet hour's misses in proportion.

  Forecast ToForecast() const;

  void Persist(auto& archive) { archive(origin, step, usual, misses, floor); }
};

// Of the `length` after an origin: the usual day or the usual week, whichever did better over the last week, with its
// misses then. Nothing, until a day has been seen twice.
std::optional<Outlook> MakeOutlook(Origin origin, Duration step, Duration length);

}  // namespace foresail
