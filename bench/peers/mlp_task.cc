#include <fmt/format.h>

#include <numeric>

#include "bench/peers/task.h"
#include "inference/models/mixture.h"
#include "inference/models/mlp.h"

namespace foresail {
namespace {

// A forecast is of a whole stretch. Training draws half of its steps, in any order.
constexpr std::array kTrainedSteps{11, 2, 7, 0, 14, 5, 9, 12};

// Moves the first values of `from` to `to`.
void Take(nn::View& from, nn::MutableView to) {
  std::ranges::copy(from.first(to.size()), to.begin());
  from = from.subspan(to.size());
}

class MlpTask final : public Task {
 public:
  MlpTask() {
    std::iota(all_steps_.begin(), all_steps_.end(), 0);
    nn::View of_load = of_load_;
    nn::View of_seasons = of_seasons_;
    nn::View levels = levels_;
    for (MlpInput::Ingredients& ingredients : ingredients_) {
      Take(of_load, ingredients.of_load);
      for (MlpInput::Smoothings& of_season : ingredients.of_seasons) Take(of_seasons, of_season);
      Take(levels, ingredients.levels);
    }
    nn::View changes = changes_;
    for (MlpInput::SeasonChanges& of_row : changes_by_row_) Take(changes, of_row);
  }

  std::string JsonMembers() const override {
    return fmt::format(
        R"("shape": {{"summary": {}, "features": {}, "outputs": {}, "steps": {}, "width": {}, "hidden": {}, )"
        R"("blocks": {}, "step_width": {}, "step_hidden": {}, "note": {}}}, "quantiles": [{}], "trained_steps": [{}])",
        shape_.summary, shape_.features, shape_.outputs, shape_.steps, shape_.width, shape_.hidden, shape_.blocks,
        shape_.step_width, shape_.step_hidden, shape_.note, fmt::join(kChances, ", "), fmt::join(kTrainedSteps, ", "));
  }

  void SaveSamples(const std::filesystem::path& folder) const override {
    Save(folder / "summaries", summaries_);
    Save(folder / "features", features_);
    Save(folder / "trained_features", trained_features_);
    Save(folder / "of_load", of_load_);
    Save(folder / "of_seasons", of_seasons_);
    Save(folder / "levels", levels_);
    Save(folder / "changes", changes_);
    Save(folder / "truth", truth_);
  }

  std::vector<float> RandomWeights() const override { return mlp_.layout().Draw(1); }

  nn::View Predict(nn::View weights, std::size_t batch) override {
    return mlp_.Predict(weights, Batch(summaries_, batch), Batch(features_, batch), all_steps_);
  }

  void FindGradients(nn::View weights, std::size_t batch, nn::MutableView gradients) override {
    const nn::View outputs =
        mlp_.Forward(weights, Batch(summaries_, batch), Batch(trained_features_, batch), kTrainedSteps);
    d_outputs_.assign(outputs.size(), 0);
    const std::size_t rows = batch * kTrainedSteps.size();
    for (std::size_t row = 0; row < rows; ++row) {
      const std::size_t at = row * Mixture::kOutputs;
      const Mixture mixture(ingredients_[row / kTrainedSteps.size()], changes_by_row_[row], outputs.subspan(at));
      mixture.Loss(truth_[row], 1 / static_cast<float>(rows), std::span(d_outputs_).subspan(at));
    }
    mlp_.Backward(weights, d_outputs_, gradients);
  }

 private:
  static constexpr std::size_t kTrainedRows = kLargestBatch * kTrainedSteps.size();

  MlpShape shape_ = MlpShapeFor(0);
  Mlp mlp_{shape_};
  std::array<int, MlpInput::kStretch> all_steps_{};
  std::vector<float> summaries_ = Noise(kLargestBatch * shape_.summary, 1);
  std::vector<float> features_ = Noise(kLargestBatch * shape_.steps * shape_.features, 2);
  std::vector<float> trained_features_ = Noise(kTrainedRows * shape_.features, 3);
  std::vector<float> of_load_ = Noise(kLargestBatch * MlpInput::kSmoothings, 4);
  std::vector<float> of_seasons_ = Noise(kLargestBatch * MlpInput::kSeasons * MlpInput::kSmoothings, 5);
  std::vector<float> levels_ = Noise(kLargestBatch * MlpInput::kLevels, 6);
  std::vector<float> changes_ = Noise(kTrainedRows * MlpInput::kSeasons, 7);
  std::vector<float> truth_ = Noise(kTrainedRows, 8);
  // The same values as a Mixture takes them.
  std::vector<MlpInput::Ingredients> ingredients_{kLargestBatch};
  std::vector<MlpInput::SeasonChanges> changes_by_row_{kTrainedRows};
  std::vector<float> d_outputs_;
};

}  // namespace

std::unique_ptr<Task> MakeMlpTask() { return std::make_unique<MlpTask>(); }

}  // namespace foresail
