#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "series/time.h"

namespace foresail {

enum class Doubt { kStalled, kMissingInputs, kUnconfirmed, kNotTotal };

inline constexpr std::array kDoubts{Doubt::kStalled, Doubt::kMissingInputs, Doubt::kUnconfirmed, Doubt::kNotTotal};

constexpr std::string_view NameOf(Doubt doubt) {
  return std::array{"stalled", "missing_inputs", "unconfirmed", "not_total"}[static_cast<std::size_t>(doubt)];
}

// What to make of a live load.
struct Belief {
  double load = 0;                    // The load itself, or the last one before an unconfirmed rise.
  Duration lag{};                     // It is the load of this long ago.
  bool stalled = false;               // No new sample has come when one was due.
  std::optional<double> unconfirmed;  // How far to follow a rise that may be a wrong sample.
  double unseen = 0;                  // What the terms that are missing from the sum are thought to carry.
  std::string not_total;              // Why it seems to be no total load, and the remedy.
  bool is_counter = false;            // By its name and its values both.

  bool Has(Doubt doubt) const {
    return std::array{stalled, unseen > 0, unconfirmed.has_value(),
                      !not_total.empty()}[static_cast<std::size_t>(doubt)];
  }

  void Persist(auto& archive) { archive(load, lag, stalled, unconfirmed, unseen, not_total, is_counter); }
};

}  // namespace foresail
