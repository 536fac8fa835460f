#include "inference/training/learner.h"

#include <cmath>
#include <numeric>

#include "inference/models/mixture.h"
#include "inference/models/mlp.h"
#include "inference/models/transformer.h"
#include "inference/network/loss.h"
#include "inference/network/network.h"

namespace foresail {
namespace {

class MlpLearner final : public Learner {
 public:
  explicit MlpLearner(int inputs) : mlp_(MlpShapeFor(inputs)) {}

  std::vector<float> RandomWeights(std::uint64_t seed) const override { return mlp_.layout().Draw(seed); }

  float Loss(const ForecastSettings& settings, std::span<const Origin> origins, std::span<const float> weights,
             Random& random, std::span<float> d_weights) override {
    const int stretch = DrawStretch(settings.horizon, random);
    DrawSteps(settings.horizon - stretch * MlpInput::kStretch, random);
    input_.Read(settings, origins, stretch, steps_);
    const auto outputs = mlp_.Forward(weights, input_.summaries(), input_.steps(), steps_);
    d_outputs_.assign(outputs.size(), 0);
    float loss = 0;
    for (std::size_t i = 0; i < origins.size(); ++i) {
      const MlpInput::Ingredients& ingredients = input_.ingredients()[i];
      if (ingredients.scale.spread == 0) continue;
      std::array<float, MlpInput::kStretch> truths{};
      WriteTruth({origins[i].series, origins[i].step + stretch * MlpInput::kStretch}, ingredients.scale, truths);
      const float share = ImportanceOf(origins[i], ingredients.scale) / static_cast<float>(input_.changes().size());
      for (std::size_t row = i * steps_.size(); const int step : steps_) {
        const std::size_t at = row * Mixture::kOutputs;
        const Mixture mixture(ingredients, input_.changes()[row++], outputs.subspan(at, Mixture::kOutputs));
        if (std::isfinite(truths[step])) loss += mixture.Loss(truths[step], share, std::span(d_outputs_).subspan(at));
      }
    }
    if (!d_weights.empty()) mlp_.Backward(weights, d_outputs_, d_weights);
    return loss;
  }

 private:
  static constexpr int kStepsDrawn = 8;

  // Mostly the first, which is where pods are decided.
  static int DrawStretch(int horizon, Random& random) {
    const int stretches = (horizon + MlpInput::kStretch - 1) / MlpInput::kStretch;
    return static_cast<int>(std::pow(stretches + 1, std::pow(random.Fraction(), 12))) - 1;
  }

  void DrawSteps(int left, Random& random) {
    steps_.resize(std::min(left, MlpInput::kStretch));
    std::iota(steps_.begin(), steps_.end(), 0);
    random.Shuffle(std::span(steps_));
    steps_.resize(std::min(left, kStepsDrawn));
  }

  // Errors count in units of load, so a lively hour matters more than a calm one.
  static float ImportanceOf(Origin origin, Scale scale) {
    const float usual = origin.series->habits.usual_move();
    return usual > 0 ? std::sqrt(std::min(scale.spread / usual, 8.0F)) : 1;
  }

  Mlp mlp_;
  MlpInput input_;
  std::vector<int> steps_;
  std::vector<float> d_outputs_;
};

class TransformerLearner final : public Learner {
 public:
  explicit TransformerLearner(const ForecastSettings& form) : form_(form), network_(ShapeFor(form), kMostOrigins) {}

  std::vector<float> RandomWeights(std::uint64_t seed) const override { return InitialWeights(network_.shape(), seed); }

  float Loss(const ForecastSettings& settings, std::span<const Origin> origins, std::span<const float> weights,
             Random& /*random*/, std::span<float> d_weights) override {
    form_.step = settings.step;
    Windows windows(form_);
    windows.Read(origins);
    // So short a training underfits, and dropout only made it worse.
    const auto output = network_.Forward(weights, windows.normalised(), {.rate = 0});
    d_output_.resize(output.size());
    const std::size_t outputs = output.size() / origins.size();
    std::vector<float> truth(form_.horizon, kGap);
    float loss = 0;
    for (std::size_t i = 0; i < origins.size(); ++i) {
      WriteTruth(origins[i], windows.scale(i), std::span(truth).first(std::min(settings.horizon, form_.horizon)));
      const float share =
          std::min(Importance(origins[i], windows.scale(i)), kMostImportance) / static_cast<float>(origins.size());
      const auto gradient = std::span(d_output_).subspan(i * outputs, outputs);
      loss += share * PinballLoss(output.subspan(i * outputs, outputs), truth, kQuantiles, form_.horizon, gradient);
      for (float& value : gradient) value *= share;
    }
    if (!d_weights.empty()) network_.Backward(weights, d_output_, d_weights);
    return loss;
  }

 private:
  static constexpr int kMostOrigins = 256;
  static constexpr float kMostImportance = 30;

  ForecastSettings form_;
  Network network_;
  std::vector<float> d_output_;
};

}  // namespace

std::unique_ptr<Learner> MakeMlpLearner(int inputs) { return std::make_unique<MlpLearner>(inputs); }

std::unique_ptr<Learner> MakeTransformerLearner(const ForecastSettings& form) {
  return std::make_unique<TransformerLearner>(form);
}

}  // namespace foresail
