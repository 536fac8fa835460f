#pragma once

#include <optional>
#include <span>
#include <vector>

#include "promql/syntax.h"

namespace foresail {

// The value of a number as PromQL writes it in decimals.
std::optional<double> ConstantOf(const Expr& expr);

// What an expression does to each value of one operand: + - * / with constants, ceil and floor.
class Arithmetic {
 public:
  // Takes all of that off the outside of `expr`, and leaves the operand there.
  static Arithmetic Peel(Expr& expr);

  bool empty() const { return steps_.empty(); }

  // A gap stays one.
  void Apply(std::span<double> values) const;

 private:
  struct Step {
    double (*function)(double left, double right);
    double constant = 0;
    bool constant_is_left = false;
  };

  static std::optional<Step> OuterStepOf(const Expr& expr);

  std::vector<Step> steps_;  // Innermost first.
};

}  // namespace foresail
