// Included once for each instruction set.
#if defined(FORESAIL_SIMD_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef FORESAIL_SIMD_INL_H
#undef FORESAIL_SIMD_INL_H
#else
#define FORESAIL_SIMD_INL_H
#endif

#include <hwy/highway.h>
// This needs highway.h before it.
#include <hwy/contrib/math/math-inl.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <type_traits>

#include "inference/network/buffer.h"

HWY_BEFORE_NAMESPACE();
namespace foresail::nn::HWY_NAMESPACE {

// Highway compiles a file of kernels once for each instruction set, by including it again. This is the body of the
// plain function that calls the best version that the CPU can run.
#define FORESAIL_DISPATCH(kernel, ...) \
  HWY_EXPORT(kernel);                  \
  return HWY_DYNAMIC_DISPATCH(kernel)(__VA_ARGS__)

// For a short loop over an array of vectors, which stays in registers only if every index is a constant.
#define FORESAIL_UNROLL _Pragma("GCC unroll 16")

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr hn::ScalableTag<float> kFloats;
inline constexpr std::size_t kLanes = hn::MaxLanes(kFloats);
using Floats = hn::Vec<decltype(kFloats)>;

HWY_INLINE Floats Splat(float value) { return hn::Set(kFloats, value); }
HWY_INLINE Floats Read(const float* from) { return hn::LoadU(kFloats, from); }
HWY_INLINE void Write(Floats values, float* to) { hn::StoreU(values, kFloats, to); }
HWY_INLINE float Total(Floats values) { return hn::GetLane(hn::SumOfLanes(kFloats, values)); }

// max(x, 0). Compared as integers, which leaves the units that multiply free for that.
HWY_INLINE Floats Relu(Floats x) {
  constexpr hn::RebindToSigned<decltype(kFloats)> kIntegers;
  return hn::BitCast(kFloats, Max(hn::BitCast(kIntegers, x), hn::Zero(kIntegers)));
}

// Lane i of the result is the total of `vector(i)`. A tree of pairwise sums costs far less than a Total for each.
#if HWY_TARGET == HWY_AVX2
// AVX2 is slow to move lanes between the halves of a vector, so here only the last sum does that.
template <class Vector>
HWY_INLINE Floats Totals(const Vector& vector) {
  const auto fold = [](Floats a, Floats b)
                        HWY_ATTR { return InterleaveLower(kFloats, a, b) + InterleaveUpper(kFloats, a, b); };
  const Floats lower = fold(fold(vector(0), vector(2)), fold(vector(1), vector(3)));
  const Floats upper = fold(fold(vector(4), vector(6)), fold(vector(5), vector(7)));
  return ConcatLowerLower(kFloats, upper, lower) + ConcatUpperUpper(kFloats, upper, lower);
}
#else
template <std::size_t kCount = kLanes, class Vector>
HWY_INLINE Floats Totals(const Vector& vector, std::size_t first = 0) {
  if constexpr (kCount == 1) {
    return vector(first);
  } else {
    const auto lower = Totals<kCount / 2>(vector, first);
    const auto upper = Totals<kCount / 2>(vector, first + kCount / 2);
    return ConcatEven(kFloats, upper, lower) + ConcatOdd(kFloats, upper, lower);
  }
}
#endif

// Calls `visit(first, count)` for groups of `kSize` of `total` things, and then for the rest one by one. `count()` is a
// constant, and so can size an array of registers.
template <std::size_t kSize, class Visit>
HWY_INLINE void ForEachGroup(std::size_t total, const Visit& visit) {
  std::size_t first = 0;
  for (; first + kSize <= total; first += kSize) visit(first, std::integral_constant<std::size_t, kSize>{});
  for (; first < total; ++first) visit(first, std::integral_constant<std::size_t, 1>{});
}

// One vector's worth of a row, from `index` on.
struct WholeChunk {
  std::size_t index;

  HWY_INLINE Floats Get(View row) const { return Read(&row[index]); }
  HWY_INLINE void Set(MutableView row, Floats values) const { Write(values, &row[index]); }
  HWY_INLINE static Floats Trim(Floats values) { return values; }
};

// The end of a row, too short for a vector. The spare lanes read as zero, and Trim makes them zero again.
struct PartChunk {
  std::size_t index;
  std::size_t size;

  HWY_INLINE Floats Get(View row) const {
#if HWY_MEM_OPS_MIGHT_FAULT
    float lanes[kLanes] = {};
    std::copy_n(&row[index], size, lanes);
    return Read(lanes);
#else
    return hn::MaskedLoad(hn::FirstN(kFloats, size), kFloats, &row[index]);
#endif
  }
  HWY_INLINE void Set(MutableView row, Floats values) const {
#if HWY_MEM_OPS_MIGHT_FAULT
    float lanes[kLanes];
    Write(values, lanes);
    std::copy_n(lanes, size, &row[index]);
#else
    hn::BlendedStore(values, hn::FirstN(kFloats, size), kFloats, &row[index]);
#endif
  }
  HWY_INLINE Floats Trim(Floats values) const { return hn::IfThenElseZero(hn::FirstN(kFloats, size), values); }
};

// Calls `visit` with each chunk of a row of `size` floats, so that a kernel is written once for any size.
template <class Visit>
HWY_INLINE void ForEachChunk(std::size_t size, const Visit& visit) {
  const std::size_t whole = size - size % kLanes;
  for (std::size_t index = 0; index < whole; index += kLanes) visit(WholeChunk{index});
  if (HWY_UNLIKELY(whole < size)) visit(PartChunk{whole, size - whole});
}

// The same with arrays of chunks, for a kernel whose steps would wait on one another. They are `kLongest` long where
// they can be, and then half as long, and so on.
template <std::size_t kLongest = 4, class Visit>
HWY_INLINE void ForEachRun(std::size_t size, const Visit& visit, std::size_t index = 0) {
  for (; index + kLongest * kLanes <= size; index += kLongest * kLanes) {
    std::array<WholeChunk, kLongest> run;
    for (std::size_t i = 0; i < kLongest; ++i) run[i] = {index + i * kLanes};
    visit(run);
  }
  if constexpr (kLongest > 1) {
    ForEachRun<kLongest / 2>(size, visit, index);
  } else if (HWY_UNLIKELY(index < size)) {
    visit(std::array{PartChunk{index, size - index}});
  }
}

// Lane i of the result is a sum along the i-th of kLanes rows of `size`. `add(i, chunk, sum)` adds a chunk's terms.
template <class Add>
HWY_INLINE Floats RowTotals(std::size_t size, const Add& add) {
  Floats sums[kLanes];
  for (Floats& sum : sums) sum = Splat(0);
  ForEachChunk(size, [&](auto at) HWY_ATTR {
    FORESAIL_UNROLL
    for (std::size_t i = 0; i < kLanes; ++i) sums[i] = add(i, at, sums[i]);
  });
  return Totals([&](std::size_t i) HWY_ATTR { return sums[i]; });
}

// Adds x to the start of y.
HWY_INLINE void AddTo(View x, MutableView y) {
  ForEachChunk(x.size(), [=](auto at) HWY_ATTR { at.Set(y, at.Get(y) + at.Get(x)); });
}

HWY_INLINE Floats SumByLane(View values) {
  Floats sum = Splat(0);
  ForEachChunk(values.size(), [&](auto at) HWY_ATTR { sum += at.Get(values); });
  return sum;
}

}  // namespace foresail::nn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
