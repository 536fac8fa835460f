#include "inference/network/ops/normalise.h"

#include <cmath>

#define HWY_TARGET_INCLUDE "inference/network/ops/normalise.cc"
#include <hwy/foreach_target.h>

#include "inference/network/ops/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foresail::nn::HWY_NAMESPACE {

// A row's sums would wait on one another, so kLanes rows are taken together, and each has a lane of every statistic.
using ByRow = std::array<float, kLanes>;

HWY_INLINE ByRow Lanes(Floats values) {
  ByRow lanes;
  Write(values, lanes.data());
  return lanes;
}

struct Rows {
  std::size_t width;
  std::size_t count;
  std::array<std::size_t, kLanes> starts;  // Spare lanes repeat the last row.

  template <class Tensor>
  HWY_INLINE Tensor Of(Tensor all, std::size_t row) const {
    return all.subspan(starts[row], width);
  }

  // As RowTotals.
  template <class Add>
  HWY_INLINE Floats Means(const Add& add) const {
    return RowTotals(width, add) * Splat(1 / static_cast<float>(width));
  }
};

template <class Visit>
HWY_INLINE void ForEachRows(std::size_t size, std::size_t width, const Visit& visit) {
  for (std::size_t first = 0, total = size / width; first < total; first += kLanes) {
    Rows rows{.width = width, .count = std::min(kLanes, total - first)};
    for (std::size_t i = 0; i < kLanes; ++i) rows.starts[i] = std::min(first + i, total - 1) * width;
    visit(rows);
  }
}

struct Moments {
  ByRow means;
  ByRow inverse_deviations;
};

HWY_INLINE Moments MomentsOf(View x, const Rows& rows) {
  constexpr float kEpsilon = 1e-5f;
  const ByRow means =
      Lanes(rows.Means([&](std::size_t row, auto at, Floats sum) HWY_ATTR { return sum + at.Get(rows.Of(x, row)); }));
  const Floats variances = rows.Means([&](std::size_t row, auto at, Floats sum) HWY_ATTR {
    const Floats deviation = at.Trim(at.Get(rows.Of(x, row)) - Splat(means[row]));
    return MulAdd(deviation, deviation, sum);
  });
  return {means, Lanes(Splat(1) / Sqrt(variances + Splat(kEpsilon)))};
}

void Normalise(View x, View gain, View bias, MutableView y) {
  ForEachRows(x.size(), gain.size(), [=](const Rows& rows) HWY_ATTR {
    const Moments moments = MomentsOf(x, rows);
    for (std::size_t row = 0; row < rows.count; ++row) {
      const View x_row = rows.Of(x, row);
      const MutableView y_row = rows.Of(y, row);
      const Floats mean = Splat(moments.means[row]);
      const Floats scale = Splat(moments.inverse_deviations[row]);
      ForEachChunk(rows.width, [=](auto at) HWY_ATTR {
        at.Set(y_row, MulAdd((at.Get(x_row) - mean) * scale, at.Get(gain), at.Get(bias)));
      });
    }
  });
}

// With z the standardised row and dz = gain dy, dx = (dz - mean(dz) - z mean(z dz)) / deviation.
void NormaliseBackward(View x, View gain, View dy, MutableView dx, MutableView d_gain, MutableView d_bias) {
  ForEachRows(x.size(), gain.size(), [=](const Rows& rows) HWY_ATTR {
    const Moments moments = MomentsOf(x, rows);
    const ByRow means_dz = Lanes(rows.Means([&](std::size_t row, auto at, Floats sum) HWY_ATTR {
      return MulAdd(at.Get(rows.Of(dy, row)), at.Get(gain), sum);
    }));
    const ByRow covariances = Lanes(rows.Means([&](std::size_t row, auto at, Floats sum) HWY_ATTR {
      return MulAdd(at.Get(rows.Of(dy, row)) * at.Get(gain), at.Get(rows.Of(x, row)) - Splat(moments.means[row]), sum);
    }));
    for (std::size_t row = 0; row < rows.count; ++row) {
      const View x_row = rows.Of(x, row);
      const View dy_row = rows.Of(dy, row);
      const MutableView dx_row = rows.Of(dx, row);
      const Floats mean = Splat(moments.means[row]);
      const Floats scale = Splat(moments.inverse_deviations[row]);
      const Floats mean_dz = Splat(means_dz[row]);
      const Floats mean_z_dz = Splat(covariances[row]) * scale;
      ForEachChunk(rows.width, [=](auto at) HWY_ATTR {
        const Floats z = (at.Get(x_row) - mean) * scale;
        const Floats gradient = at.Get(dy_row);
        at.Set(dx_row, NegMulAdd(z, mean_z_dz, MulSub(gradient, at.Get(gain), mean_dz)) * scale);
        at.Set(d_gain, MulAdd(z, gradient, at.Get(d_gain)));
        at.Set(d_bias, gradient + at.Get(d_bias));
      });
    }
  });
}

}  // namespace foresail::nn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foresail::nn {

void Normalise(View x, View gain, View bias, MutableView y) { FORESAIL_DISPATCH(Normalise, x, gain, bias, y); }

void NormaliseBackward(View x, View gain, View dy, MutableView dx, MutableView d_gain, MutableView d_bias) {
  FORESAIL_DISPATCH(NormaliseBackward, x, gain, dy, dx, d_gain, d_bias);
}

}  // namespace foresail::nn
#endif
