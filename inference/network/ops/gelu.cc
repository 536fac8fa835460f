#include "inference/network/ops/gelu.h"

#define HWY_TARGET_INCLUDE "inference/network/ops/gelu.cc"
#include <hwy/foreach_target.h>

#include "inference/network/ops/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foresail::nn::HWY_NAMESPACE {

// For a standard normal X and d >= 0, P(X > d) is p(d)^-16 to within 1.5e-7, for a polynomial p, and so needs no
// exponential: Abramowitz and Stegun, 26.2.19. Their factor of 1/2 is taken into the terms, highest first.
constexpr std::array<float, 7> kTerms = [] {
  constexpr double kSixteenthRootOfTwo = 1.0442737824274138;
  constexpr double kPublished[] = {
      0.0000053830, 0.0000488906, 0.0000380036, 0.0032776263, 0.0211410061, 0.0498673470, 1};
  std::array<float, 7> terms{};
  for (std::size_t i = 0; i < terms.size(); ++i) terms[i] = static_cast<float>(kSixteenthRootOfTwo * kPublished[i]);
  return terms;
}();

// Each step below waits on the one before it, so it is taken for a whole run of vectors before the next.
template <std::size_t kCount>
HWY_INLINE void RaiseToSixteenth(Floats (&values)[kCount]) {
  for (int squarings = 0; squarings < 4; ++squarings) {
    for (Floats& value : values) value *= value;
  }
}

// gelu(x) = max(x, 0) - |x| P(X > |x|)
void Gelu(View x, View bias, MutableView y) {
  for (; !x.empty(); x = x.subspan(bias.size()), y = y.subspan(bias.size())) {
    ForEachRun<8>(bias.size(), [=]<class Chunk, std::size_t kCount>(std::array<Chunk, kCount> run) HWY_ATTR {
      Floats values[kCount];
      Floats p[kCount];
      for (std::size_t i = 0; i < kCount; ++i) {
        values[i] = run[i].Get(x) + run[i].Get(bias);
        p[i] = Splat(kTerms[0]);
      }
      for (std::size_t term = 1; term < kTerms.size(); ++term) {
        for (std::size_t i = 0; i < kCount; ++i) p[i] = MulAdd(p[i], Abs(values[i]), Splat(kTerms[term]));
      }
      RaiseToSixteenth(p);
      for (std::size_t i = 0; i < kCount; ++i) run[i].Set(y, Relu(values[i]) - Abs(values[i]) / p[i]);
    });
  }
}

// The slope of gelu at -d is P(X > d) - d density(d) = (1 - 16 d p'(d) / p(d)) / p(d)^16, and at d it is 1 less that.
void GeluBackward(View x, View bias, MutableView gradient) {
  for (; !x.empty(); x = x.subspan(bias.size()), gradient = gradient.subspan(bias.size())) {
    ForEachRun(bias.size(), [=]<class Chunk, std::size_t kCount>(std::array<Chunk, kCount> run) HWY_ATTR {
      const auto value = [&](std::size_t i) HWY_ATTR { return run[i].Get(x) + run[i].Get(bias); };
      Floats distances[kCount];
      Floats p[kCount];
      Floats q[kCount];  // p - 16 d p', another polynomial.
      const auto term_of_q = [](std::size_t term) { return kTerms[term] * (1 - 16 * static_cast<float>(6 - term)); };
      for (std::size_t i = 0; i < kCount; ++i) {
        distances[i] = Min(Abs(value(i)), Splat(20));  // The tail is zero by then, and q still finite.
        p[i] = Splat(kTerms[0]);
        q[i] = Splat(term_of_q(0));
      }
      for (std::size_t term = 1; term < kTerms.size(); ++term) {
        for (std::size_t i = 0; i < kCount; ++i) {
          p[i] = MulAdd(p[i], distances[i], Splat(kTerms[term]));
          q[i] = MulAdd(q[i], distances[i], Splat(term_of_q(term)));
        }
      }
      Floats powers[kCount];
      for (std::size_t i = 0; i < kCount; ++i) powers[i] = p[i];
      RaiseToSixteenth(powers);
      for (std::size_t i = 0; i < kCount; ++i) {
        const Floats below_zero = q[i] / (powers[i] * p[i]);
        const Floats slope = IfThenElse(value(i) < Splat(0), below_zero, Splat(1) - below_zero);
        run[i].Set(gradient, run[i].Get(gradient) * slope);
      }
    });
  }
}

}  // namespace foresail::nn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foresail::nn {

void Gelu(View x, View bias, MutableView y) { FORESAIL_DISPATCH(Gelu, x, bias, y); }
void GeluBackward(View x, View bias, MutableView gradient) { FORESAIL_DISPATCH(GeluBackward, x, bias, gradient); }

}  // namespace foresail::nn
#endif
