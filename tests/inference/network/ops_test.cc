#include <gmock/gmock.h>
#include <omp.h>

#include <cmath>
#include <filesystem>
#include <numeric>
#include <thread>

#include "inference/network/ops/affine.h"
#include "inference/network/ops/attention.h"
#include "inference/network/ops/context.h"
#include "inference/network/ops/conv3x3.h"
#include "inference/network/ops/dropout.h"
#include "inference/network/ops/gelu.h"
#include "inference/network/ops/haar.h"
#include "inference/network/ops/matmul.h"
#include "inference/network/ops/normalise.h"
#include "inference/network/ops/sums.h"
#include "inference/network/ops/tcn.h"
#include "inference/network/ops/weight_norm.h"
#include "tests/inference/network/support.h"

namespace foresail::nn {
namespace {

using testing::ElementsAre;

float At(const Matrix& matrix, std::size_t row, std::size_t column) {
  if (matrix.transposed) std::swap(row, column);
  return matrix.values[row * matrix.row_length + column];
}

void ExpectProduct(const Matrix& a, const Matrix& b) {
  Tensor expected(a.rows() * b.columns());
  for (std::size_t row = 0; row < a.rows(); ++row) {
    for (std::size_t column = 0; column < b.columns(); ++column) {
      for (std::size_t i = 0; i < a.columns(); ++i) {
        expected[row * b.columns() + column] += At(a, row, i) * At(b, i, column);
      }
    }
  }
  Tensor product(expected.size(), NAN);
  SetProduct(a, b, product);
  EXPECT_THAT(product, Near(expected, 1e-4f));
  AddProduct(a, b, product);
  for (float& value : expected) value *= 2;
  EXPECT_THAT(product, Near(expected, 1e-4f));
}

TEST(Matmul, AgreesWithPlainLoops) {
  const std::array<std::size_t, 3> cases[] = {{1, 1, 1}, {1, 64, 45}, {5, 1, 3}, {7, 19, 1}, {67, 96, 33}};
  for (const auto& [rows, inner, columns] : cases) {
    const Tensor a = Noise(rows * inner, 1);
    const Tensor b = Noise(inner * columns, 2);
    for (const Matrix& left : {Matrix{a, inner}, Matrix{a, rows}.Transposed()}) {
      for (const Matrix& right : {Matrix{b, columns}, Matrix{b, inner}.Transposed()}) ExpectProduct(left, right);
    }
  }
}

TEST(Matmul, StartsNoThreadAndLeavesOpenMpAsItWas) {
  const auto threads = [] { return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {}); };
  const auto before = threads();
  omp_set_num_threads(4);
  const Tensor square = Noise(512 * 512, 1);
  Tensor product(square.size());
  SetProduct({square, 512}, {square, 512}, product);
  Affine(512, 512).Apply(square, square, View(square).first(512), product);
  EXPECT_EQ(threads(), before);
  EXPECT_EQ(omp_get_max_threads(), 4);
}

void ExpectAffine(Affine& affine, std::size_t rows, std::size_t inputs, std::size_t outputs, unsigned seed) {
  const Tensor x = Noise(rows * inputs, seed);
  const Tensor matrix = Noise(inputs * outputs, seed + 1);
  const Tensor bias = Noise(outputs, seed + 2);
  Tensor expected(rows * outputs);
  SetProduct({x, inputs}, {matrix, outputs}, expected);
  Tensor y(expected.size(), NAN);
  affine.Apply(x, matrix, {}, y);
  EXPECT_THAT(y, Near(expected, 1e-4f)) << rows << " by " << inputs << " by " << outputs << " without a bias";
  for (std::size_t i = 0; i < expected.size(); ++i) expected[i] += bias[i % outputs];
  affine.Apply(x, matrix, bias, y);
  EXPECT_THAT(y, Near(expected, 1e-4f)) << rows << " by " << inputs << " by " << outputs;
}

TEST(Affine, ServesAnyRowsAndWeightsInTurn) {
  const std::array<std::size_t, 2> cases[] = {{1, 1}, {1, 64}, {64, 1}, {96, 64}, {19, 45}, {130, 100}};
  for (const auto& [inputs, outputs] : cases) {
    Affine affine(inputs, outputs);
    unsigned seed = 0;
    for (const std::size_t rows : {1, 63, 64, 65, 320, 64, 1100}) ExpectAffine(affine, rows, inputs, outputs, ++seed);
  }
}

TEST(Affine, MovesBetweenThreadsAndRunsBesideAnother) {
  Affine moved(64, 64);
  ExpectAffine(moved, 128, 64, 64, 1);
  const auto repeat = [](Affine affine) {
    for (unsigned seed = 0; seed < 20; ++seed) ExpectAffine(affine, 128, 64, 64, seed);
  };
  const std::jthread other(repeat, std::move(moved));
  repeat(Affine(64, 64));
}

TEST(Sums, AgreeWithPlainLoopsAtAnyWidth) {
  OnEveryInstructionSet([] {
    for (const std::size_t width : {1, 16, 64, 83}) {
      const Tensor x = Noise(3 * width, 1);
      EXPECT_NEAR(SumOfSquares(x), std::inner_product(x.begin(), x.end(), x.begin(), 0.0), 1e-4);
      Tensor expected(width, 1);
      for (std::size_t i = 0; i < x.size(); ++i) expected[i % width] += x[i];
      Tensor sums(width, 1);
      AddRows(x, sums);
      EXPECT_THAT(sums, Near(expected, 1e-6f));

      Tensor y = Noise(x.size(), 2);
      expected = y;
      for (std::size_t i = 0; i < x.size(); ++i) expected[i] += x[i] + sums[i % width];
      AddWithBias(x, sums, y);
      EXPECT_THAT(y, Near(expected, 1e-6f));
    }
  });
}

TEST(Sums, AddRowsIsTheGradientOfAddToRows) {
  OnEveryInstructionSet([] {
    Tensor row = Noise(19, 1);
    const Tensor dy = Noise(3 * row.size(), 2);
    Tensor d_row(row.size());
    AddRows(dy, d_row);
    const auto compute = [&] {
      Tensor y(dy.size(), 1);
      AddToRows(row, y);
      return y;
    };
    ExpectGradient(compute, dy, row, d_row);
  });
}

TEST(Contexts, AgreeWithPlainLoopsFromAnyRowAndHaveTheirGradient) {
  constexpr std::array kSteps{3, 0, 1};
  constexpr std::size_t kBatch = 2;
  const ContextShape shape{.width = 19, .note = 9, .possible_steps = 4, .steps = kSteps};
  const Tensor bias = Noise(shape.width, 1);
  const Tensor x = Noise(kBatch * kSteps.size() * shape.width, 2);
  Tensor contexts = Noise(kBatch * shape.size(), 3);
  Tensor expected = x;
  for (std::size_t i = 0; i < x.size(); ++i) {
    const std::size_t row = i / shape.width;
    const std::size_t column = i % shape.width;
    const View context = View(contexts).subspan(row / kSteps.size() * shape.size());
    expected[i] += bias[column] + context[column];
    if (column < shape.note) expected[i] += context[shape.width + kSteps[row % kSteps.size()] * shape.note + column];
  }
  const auto compute = [&] {
    constexpr std::size_t kCut = 4;  // Within the second sample.
    Tensor y = x;
    AddContexts(shape, contexts, bias, 0, MutableView(y).first(kCut * shape.width));
    AddContexts(shape, contexts, bias, kCut, MutableView(y).subspan(kCut * shape.width));
    return y;
  };
  OnEveryInstructionSet([&] {
    EXPECT_THAT(compute(), Near(expected, 1e-6f));
    const Tensor dy = Noise(x.size(), 4);
    Tensor d_contexts(contexts.size(), NAN);
    AddContextsBackward(shape, dy, d_contexts);
    ExpectGradient(compute, dy, contexts, d_contexts);
  });
}

TEST(Gelu, AgreesWithErfAndHasItsGradient) {
  OnEveryInstructionSet([] {
    const Tensor bias = Noise(251, 3);  // Wide enough for a run of each length, and a part of a vector.
    Tensor x = Noise(2 * bias.size(), 1);
    for (float& value : x) value *= 6;
    const auto compute = [&] {
      Tensor y(x.size());
      Gelu(x, bias, y);
      return y;
    };
    Tensor expected;
    for (std::size_t i = 0; i < x.size(); ++i) {
      const float value = x[i] + bias[i % bias.size()];
      expected.push_back(value * std::erfc(-value / std::sqrt(2.0f)) / 2);
    }
    EXPECT_THAT(compute(), Near(expected, 2e-6f));

    const Tensor dy = Noise(x.size(), 2);
    Tensor dx = dy;
    GeluBackward(x, bias, dx);
    ExpectGradient(compute, dy, x, dx);
  });
}

TEST(Gelu, IsReluFarFromZero) {
  OnEveryInstructionSet([] {
    Tensor y(4);
    Gelu(Tensor{-1e9f, -20, 20, 1e9f}, Tensor(4), y);
    EXPECT_THAT(y, ElementsAre(0, 0, 20, 1e9f));
    Tensor slopes(4, 1);
    GeluBackward(Tensor{-1e9f, -20, 20, 1e9f}, Tensor(4), slopes);
    EXPECT_THAT(slopes, ElementsAre(0, 0, 1, 1));
  });
}

TEST(Normalise, AgreesWithPlainLoopsForAnyRows) {
  const Tensor gain = Noise(19, 1);
  const Tensor bias = Noise(gain.size(), 2);
  for (const std::size_t rows : {1, 16, 21}) {
    const Tensor x = Noise(rows * gain.size(), 3);
    Tensor expected;
    for (std::size_t start = 0; start < x.size(); start += gain.size()) {
      const View row = View(x).subspan(start, gain.size());
      const auto width = static_cast<double>(row.size());
      const double mean = std::accumulate(row.begin(), row.end(), 0.0) / width;
      const double variance = std::inner_product(row.begin(), row.end(), row.begin(), 0.0) / width - mean * mean;
      for (std::size_t i = 0; i < row.size(); ++i) {
        expected.push_back(static_cast<float>((row[i] - mean) / std::sqrt(variance + 1e-5) * gain[i] + bias[i]));
      }
    }
    OnEveryInstructionSet([&] {
      Tensor y(x.size(), NAN);
      Normalise(x, gain, bias, y);
      EXPECT_THAT(y, Near(expected, 2e-6f));
    });
  }
}

TEST(Normalise, HasItsGradients) {
  OnEveryInstructionSet([] {
    Tensor gain = Noise(19, 1);
    Tensor bias = Noise(gain.size(), 2);
    Tensor x = Noise(17 * gain.size(), 3);
    const Tensor dy = Noise(x.size(), 4);
    Tensor dx(x.size(), NAN);
    Tensor d_gain(gain.size());
    Tensor d_bias(bias.size());
    NormaliseBackward(x, gain, dy, dx, d_gain, d_bias);
    const auto compute = [&] {
      Tensor y(x.size());
      Normalise(x, gain, bias, y);
      return y;
    };
    ExpectGradient(compute, dy, x, dx);
    ExpectGradient(compute, dy, gain, d_gain);
    ExpectGradient(compute, dy, bias, d_bias);
  });
}

TEST(WeightNorm, HasItsGradients) {
  Tensor lengths = Noise(4, 1);
  Tensor directions = Noise(lengths.size() * 6, 2);
  const Tensor dy = Noise(directions.size(), 3);
  Tensor d_lengths(lengths.size());
  Tensor d_directions(directions.size());
  WeightNormBackward(directions, lengths, dy, d_directions, d_lengths);
  const auto compute = [&] {
    Tensor weights(directions.size());
    WeightNorm(directions, lengths, weights);
    return weights;
  };
  ExpectGradient(compute, dy, directions, d_directions);
  ExpectGradient(compute, dy, lengths, d_lengths);
}

Tensor PlainAttention(AttentionShape shape, const AttentionInputs<Tensor>& x) {
  Tensor y(x.queries.size());
  for (std::size_t query = 0; query < y.size(); query += shape.head_width) {
    const std::size_t sample = query / (shape.queries * shape.width());
    float total = 0;
    for (std::size_t token = 0; token < shape.keys; ++token) {
      const std::size_t key = (sample * shape.keys + token) * shape.width() + query % shape.width();
      float score = 0;
      for (std::size_t i = 0; i < shape.head_width; ++i) score += x.queries[query + i] * x.keys[key + i];
      const float power = std::exp(score / std::sqrt(static_cast<float>(shape.head_width)));
      for (std::size_t i = 0; i < shape.head_width; ++i) y[query + i] += power * x.values[key + i];
      total += power;
    }
    for (std::size_t i = 0; i < shape.head_width; ++i) y[query + i] /= total;
  }
  return y;
}

TEST(Attention, AgreesWithPlainLoops) {
  OnEveryInstructionSet([] {
    for (const AttentionShape shape : {AttentionShape{5, 5, 4, 16}, {1, 5, 4, 16}, {2, 3, 9, 3}, {3, 7, 1, 35}}) {
      constexpr std::size_t kBatch = 7;
      const AttentionInputs<Tensor> x{Noise(kBatch * shape.queries * shape.width(), 1),
                                      Noise(kBatch * shape.keys * shape.width(), 2),
                                      Noise(kBatch * shape.keys * shape.width(), 3)};
      Tensor y(x.queries.size(), NAN);
      Attention(shape).Forward({x.queries, x.keys, x.values}, y);
      EXPECT_THAT(y, Near(PlainAttention(shape, x), 1e-6f)) << shape.heads << " heads";
    }
  });
}

TEST(Attention, HasItsGradients) {
  OnEveryInstructionSet([] {
    constexpr AttentionShape kShape{.queries = 3, .keys = 4, .heads = 5, .head_width = 17};
    constexpr std::size_t kBatch = 3;
    AttentionInputs<Tensor> x{Noise(kBatch * kShape.queries * kShape.width(), 1),
                              Noise(kBatch * kShape.keys * kShape.width(), 2),
                              Noise(kBatch * kShape.keys * kShape.width(), 3)};
    Attention attention(kShape);
    const auto compute = [&] {
      Tensor y(x.queries.size());
      attention.Forward({x.queries, x.keys, x.values}, y);
      return y;
    };
    const Tensor dy = Noise(compute().size(), 4);
    AttentionInputs<Tensor> dx = x;
    attention.Backward(dy, {dx.queries, dx.keys, dx.values});
    ExpectGradient(compute, dy, x.queries, dx.queries);
    ExpectGradient(compute, dy, x.keys, dx.keys);
    ExpectGradient(compute, dy, x.values, dx.values);
  });
}

TEST(Attention, PicksTheBestKeyWhenScoresAreHuge) {
  OnEveryInstructionSet([] {
    Tensor y(1);
    Attention({.queries = 1, .keys = 3, .heads = 1, .head_width = 1})
        .Forward({Tensor{1e3f}, Tensor{-1e3f, 2e3f, 1e3f}, Tensor{4, 5, 6}}, y);
    EXPECT_THAT(y, ElementsAre(5));
  });
}

Tensor Mask(Dropout dropout) {
  Tensor ones(100'003, 1);
  Drop(dropout, ones);
  return ones;
}

float Mean(const Tensor& values) {
  return static_cast<float>(std::reduce(values.begin(), values.end(), 0.0) / static_cast<double>(values.size()));
}

TEST(Drop, ZeroesItsShareAndKeepsTheMean) {
  for (const float rate : {0.0f, 0.1f, 0.5f}) {
    const Tensor mask = Mask({.rate = rate, .seed = 1});
    EXPECT_NEAR(static_cast<double>(std::ranges::count(mask, 0)) / static_cast<double>(mask.size()), rate, 0.005);
    EXPECT_NEAR(Mean(mask), 1, 0.01);
  }
}

TEST(Drop, HasIndependentMasksForOtherSeedsForksAndPositions) {
  constexpr Dropout kDropout{.rate = 0.5f, .seed = 1};
  const Tensor mask = Mask(kDropout);
  Tensor shifted = mask;
  std::rotate(shifted.begin(), shifted.begin() + 1, shifted.end());
  for (Tensor other : {Mask({.rate = 0.5f, .seed = 2}), Mask(Fork(kDropout, 0)), shifted}) {
    std::ranges::transform(other, mask, other.begin(), std::multiplies());
    EXPECT_NEAR(Mean(other), 1, 0.02);  // Equal masks would give 2.
  }
}

TEST(Tcn, DropsEachChannelOnItsOwn) {
  // Every channel is 1 before dropout, so y is the sum of twelve masks, each of mean 1 and variance 1.
  const Tensor zeros(96);
  const Tensor ones(12, 1);
  TcnWeights<View> weights{.fuse = {ones, zeros}};
  weights.branches.fill({.first = {zeros, zeros}, .second = {zeros, ones}, .skip = {zeros, zeros}});
  Tensor y(100'000);
  Tcn(100).Forward(weights, Tensor(y.size()), {.rate = 0.5f, .seed = 1}, y);
  EXPECT_NEAR(Mean(y), 12, 0.05);
  EXPECT_NEAR(SumOfSquares(y) / static_cast<float>(y.size()) - Mean(y) * Mean(y), 12, 0.3);
}

Tensor ValuesOf(Plane plane) {
  Tensor values(plane.rows * plane.columns);
  plane.CopyTo(values);
  return values;
}

class Planes : public testing::Test {
 protected:
  Plane Zeros(std::size_t rows, std::size_t columns) { return buffers_.emplace_back().Resize(rows, columns); }

  Plane Holding(const Tensor& values, std::size_t columns) {
    const Plane plane = Zeros(values.size() / columns, columns);
    plane.CopyFrom(values);
    return plane;
  }

  Bands BandsOf(Plane whole) {
    Bands bands;
    for (Plane& band : bands) band = Zeros((whole.rows + 1) / 2, (whole.columns + 1) / 2);
    Haar(whole, bands);
    return bands;
  }

 private:
  std::vector<PlaneBuffer> buffers_;
};

TEST_F(Planes, HaarGivesHalfSumsAndDifferences) {
  Tensor values;
  for (const Plane band : BandsOf(Holding({1, 2, 4, 8}, 2))) values.push_back(band[0][0]);
  EXPECT_THAT(values, ElementsAre(7.5f, -2.5f, -4.5f, 1.5f));
}

TEST_F(Planes, HaarInvertsAtAnySize) {
  OnEveryInstructionSet([&] {
    for (const std::size_t rows : {1, 2, 3, 8}) {
      for (const std::size_t columns : {1, 2, 15, 33, 96}) {
        const Tensor x = Noise(rows * columns, 1);
        const Plane restored = Zeros(rows, columns);
        AddInverseHaar(BandsOf(Holding(x, columns)), restored);
        EXPECT_THAT(ValuesOf(restored), Near(x, 1e-6f)) << rows << " by " << columns;
      }
    }
  });
}

TEST_F(Planes, InverseHaarIsTheGradientOfHaar) {
  Tensor x = Noise(3 * 19, 1);
  const Tensor dy = Noise(2 * 10, 2);
  for (std::size_t band = 0; band < 4; ++band) {
    Bands d_bands = {Zeros(2, 10), Zeros(2, 10), Zeros(2, 10), Zeros(2, 10)};
    d_bands[band].CopyFrom(dy);
    const Plane dx = Zeros(3, 19);
    AddInverseHaar(d_bands, dx);
    ExpectGradient([&] { return ValuesOf(BandsOf(Holding(x, 19))[band]); }, dy, x, ValuesOf(dx));
  }
}

TEST_F(Planes, Conv3x3HasItsGradient) {
  OnEveryInstructionSet([&] {
    const Plane x = Holding(Noise(3 * 19, 1), 19);
    const Tensor dy = Noise(3 * 19, 2);
    Tensor filter = Noise(kFilterSize, 3);
    Tensor d_filter(kFilterSize);
    Conv3x3Backward(x, Holding(dy, 19), d_filter);
    const auto compute = [&] {
      const Plane y = Zeros(3, 19);
      Conv3x3(x, filter, y);
      return ValuesOf(y);
    };
    ExpectGradient(compute, dy, filter, d_filter);
  });
}

}  // namespace
}  // namespace foresail::nn
