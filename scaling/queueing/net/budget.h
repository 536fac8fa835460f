#pragma once

#include "series/error.h"

namespace foresail {

inline constexpr int kMostStates = 1'000'000;

// A net has more than kMostStates, or would take more work than its budget has left.
class NetTooLarge : public InputError {
 public:
  using InputError::InputError;
};

// The work that solving nets may still take, in updates of one state's chance. Unlike a deadline, it gives the same
// answer on any machine.
class Budget {
 public:
  explicit Budget(double updates) : left_(updates) {}

  // Throws NetTooLarge unless that much is left.
  void Require(double updates) const {
    if (updates > left_) throw NetTooLarge("the Petri net would take too long to solve");
  }

  void Spend(double updates) {
    Require(updates);
    left_ -= updates;
  }

 private:
  double left_;
};

}  // namespace foresail
