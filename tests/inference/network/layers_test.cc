#include <gmock/gmock.h>

#include <cmath>

#include "inference/network/layers/wtt_itransformer.h"
#include "inference/network/mlp.h"
#include "inference/network/ops/sums.h"
#include "tests/inference/network/support.h"

namespace foresail::nn {
namespace {

constexpr Dropout kDropout{.rate = 0.25f, .seed = 7};
constexpr NetworkShape kShape{.variates = 3, .lookback = 11, .width = 10, .heads = 2, .feed_forward = 9};
constexpr std::size_t kTokensSize = std::size_t{2} * kShape.variates * kShape.width;  // Of a batch of two.

class Layer : public testing::Test {
 protected:
  // Checks the gradients of a layer's input and weights. `dropout` is there if its Forward takes one.
  void ExpectGradients(auto layer, std::size_t input_size, auto... dropout) {
    Tensor weights = layout.Draw(1);
    Tensor x = Noise(input_size, 2);
    OnEveryInstructionSet([&] {
      const auto compute = [&] { return Copy(layer.Forward(weights, x, dropout...)); };
      const Tensor dy = Noise(compute().size(), 3);
      Tensor d_weights(weights.size(), NAN);
      const Tensor dx = Copy(layer.Backward(weights, dy, d_weights));
      ExpectGradient(compute, dy, x, dx);
      ExpectGradient(compute, dy, weights, d_weights);
    });
  }

  WeightLayout layout;
};

TEST_F(Layer, LinearHasItsGradients) { ExpectGradients(Linear(layout, 7, 19), 3 * 7); }

TEST_F(Layer, LayerNormHasItsGradients) { ExpectGradients(LayerNorm(layout, 19), 3 * 19); }

TEST_F(Layer, EmbeddingHasItsGradients) {
  ExpectGradients(Embedding(layout, kShape), 2 * kShape.variates * kShape.lookback, kDropout);
}

TEST_F(Layer, FeedForwardHasItsGradients) {
  ExpectGradients(FeedForward(layout, kShape.width, 17), kTokensSize, kDropout);
}

TEST_F(Layer, SelfAttentionHasItsGradients) {
  ExpectGradients(SelfAttention(layout, {.queries = 3, .keys = 3, .heads = 2, .head_width = 5}), kTokensSize, kDropout);
}

TEST_F(Layer, EncoderLayerThatKeepsSomeTokensHasItsGradients) {
  ExpectGradients(EncoderLayer(layout, kShape, 2), kTokensSize, kDropout);
}

constexpr MlpShape kMlp{.summary = 7,
                        .features = 5,
                        .outputs = 3,
                        .steps = 4,
                        .width = 9,
                        .hidden = 6,
                        .step_width = 10,
                        .step_hidden = 8,
                        .note = 2};
constexpr std::array kSteps{3, 1};

TEST(Mlp, HasItsGradients) {
  Mlp mlp(kMlp);
  Tensor weights = mlp.layout().Draw(1);
  const Tensor summaries = Noise(3 * kMlp.summary, 2);
  const Tensor features = Noise(3 * kSteps.size() * kMlp.features, 3);
  const auto compute = [&] { return Copy(mlp.Forward(weights, summaries, features, kSteps)); };
  const Tensor dy = Noise(compute().size(), 4);
  Tensor d_weights(weights.size(), NAN);
  mlp.Backward(weights, dy, d_weights);
  ExpectGradient(compute, dy, weights, d_weights);
}

TEST(Mlp, PredictsInTilesWhatItComputesForTraining) {
  constexpr std::array kFiveSteps{3, 1, 0, 2, 1};  // So that tiles end within a sample.
  Mlp mlp(kMlp);
  const Tensor weights = mlp.layout().Draw(1);
  for (const std::size_t batch : {1, 100}) {
    const Tensor summaries = Noise(batch * kMlp.summary, 2);
    const Tensor features = Noise(batch * kFiveSteps.size() * kMlp.features, 3);
    const Tensor expected = Copy(mlp.Forward(weights, summaries, features, kFiveSteps));
    EXPECT_THAT(Copy(mlp.Predict(weights, summaries, features, kFiveSteps)), Near(expected, 1e-5f));
    Tensor d_weights(weights.size());
    EXPECT_THROW(mlp.Backward(weights, expected, d_weights), std::logic_error);
  }
}

TEST(Mlp, ThatIsWidenedIgnoresItsNewFeatures) {
  MlpShape wider = kMlp;
  wider.summary += 4;
  Mlp narrow(kMlp);
  Mlp wide(wider);
  const Tensor weights = narrow.layout().Draw(1);
  const Tensor summary = Noise(wider.summary, 2);
  const Tensor features = Noise(kSteps.size() * kMlp.features, 3);
  EXPECT_THAT(Copy(wide.Forward(wide.layout().Widen(narrow.layout(), weights), summary, features, kSteps)),
              Near(Copy(narrow.Forward(weights, View(summary).first(kMlp.summary), features, kSteps)), 1e-5f));
}

TEST_F(Layer, TcnHasItsGradients) { ExpectGradients(MultiScaleTcn(layout, 35), 2 * 35, Dropout{}); }

TEST_F(Layer, TcnWithDropoutHasItsGradients) { ExpectGradients(MultiScaleTcn(layout, 35), 2 * 35, kDropout); }

TEST_F(Layer, TcnHasItsGradientsOverSeveralBlocksAndTiles) {
  ExpectGradients(MultiScaleTcn(layout, 53), 6 * 53, Dropout{});
}

TEST_F(Layer, TcnPredictsWhatItComputesForTraining) {
  MultiScaleTcn tcn(layout, 53);
  const Tensor weights = layout.Draw(1);
  const Tensor x = Noise(6 * 53, 2);
  OnEveryInstructionSet([&] {
    const Tensor expected = Copy(tcn.Forward(weights, x, {}));
    EXPECT_THAT(Copy(tcn.Predict(weights, x)), Near(expected, 1e-6f));
  });
}

TEST_F(Layer, TcnSeesFifteenStepsBackAndNoneAhead) {
  constexpr std::size_t kLength = 50;
  constexpr std::size_t kChanged = 20;
  MultiScaleTcn tcn(layout, kLength);
  const Tensor weights = layout.Draw(1);
  OnEveryInstructionSet([&] {
    Tensor x = Noise(2 * kLength, 2);
    const Tensor before = Copy(tcn.Forward(weights, x, {}));
    x[kChanged] += 100;
    const Tensor after = Copy(tcn.Forward(weights, x, {}));
    for (std::size_t t = 0; t < x.size(); ++t) {
      EXPECT_EQ(after[t] != before[t], t >= kChanged && t <= kChanged + 15) << t;
    }
  });
}

TEST_F(Layer, WaveletHasItsGradient) {
  WaveletConv wavelet(layout, 9, 37);
  Tensor weights = layout.Draw(1);
  const Tensor x = Noise(2 * 9 * 37, 2);
  const Tensor dy = Noise(x.size(), 3);
  OnEveryInstructionSet([&] {
    const auto compute = [&] { return Copy(wavelet.Forward(weights, x)); };
    compute();
    Tensor d_weights(weights.size(), NAN);
    wavelet.Backward(dy, d_weights);
    ExpectGradient(compute, dy, weights, d_weights);
  });
}

TEST_F(Layer, WaveletThatPassesEachFrequencyOnceDoublesItsInput) {
  WaveletConv wavelet(layout, 5, 37);
  Tensor weights(layout.size());
  // The centre of every filter but the first, whose band the second level carries.
  for (std::size_t centre = 9 + 4; centre < weights.size(); centre += 9) weights[centre] = 1;
  const Tensor x = Noise(2 * 5 * 37, 1);
  Tensor doubled = x;
  Add(x, doubled);
  EXPECT_THAT(Copy(wavelet.Forward(weights, x)), Near(doubled, 1e-6f));
}

}  // namespace
}  // namespace foresail::nn
