#include "promql/arithmetic.h"

#include <charconv>
#include <cmath>
#include <map>

namespace foresail {
namespace {

using Function = double (*)(double, double);

const std::map<std::string, Function> kOperators{{"+", [](double a, double b) { return a + b; }},
                                                 {"-", [](double a, double b) { return a - b; }},
                                                 {"*", [](double a, double b) { return a * b; }},
                                                 {"/", [](double a, double b) { return a / b; }}};

}  // namespace

std::optional<double> ConstantOf(const Expr& expr) {
  const std::string_view text = expr.text;
  const bool may_be_octal = text.size() > 1 && text[0] == '0' && text[1] != '.';
  double value = 0;
  if (expr.kind != Expr::Kind::kNumber || may_be_octal) return std::nullopt;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return end == text.end() && error == std::errc() ? std::optional(value) : std::nullopt;
}

std::optional<Arithmetic::Step> Arithmetic::OuterStepOf(const Expr& expr) {
  if (expr.operands.size() == 1) {
    if (expr.Is(Expr::Kind::kCall, {"ceil"})) return Step{[](double a, double /*none*/) { return std::ceil(a); }};
    if (expr.Is(Expr::Kind::kCall, {"floor"})) return Step{[](double a, double /*none*/) { return std::floor(a); }};
  }
  const auto operation = kOperators.find(expr.text);
  if (expr.kind != Expr::Kind::kBinary || operation == kOperators.end() || !expr.pairing.IsPlain()) return std::nullopt;
  if (const std::optional<double> right = ConstantOf(expr.operands[1])) return Step{operation->second, *right};
  if (const std::optional<double> left = ConstantOf(expr.operands[0])) return Step{operation->second, *left, true};
  return std::nullopt;
}

Arithmetic Arithmetic::Peel(Expr& expr) {
  Arithmetic arithmetic;
  while (const std::optional<Step> step = OuterStepOf(expr)) {
    arithmetic.steps_.insert(arithmetic.steps_.begin(), *step);
    Expr operand = std::move(expr.operands[step->constant_is_left ? 1 : 0]);
    expr = std::move(operand);
  }
  return arithmetic;
}

void Arithmetic::Apply(std::span<double> values) const {
  for (const auto& [function, constant, constant_is_left] : steps_) {
    for (double& value : values) value = constant_is_left ? function(constant, value) : function(value, constant);
  }
}

}  // namespace foresail
