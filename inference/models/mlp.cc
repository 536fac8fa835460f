#include "inference/models/mlp.h"

#include <numeric>

#include "inference/models/mixture.h"
#include "inference/models/pretrained.h"
#include "inference/models/workspace_pool.h"

namespace foresail {
namespace {

class MlpModel final : public Model {
 public:
  MlpModel(const ForecastSettings& settings, std::shared_ptr<const std::vector<float>> weights)
      : settings_(settings), fine_tuned_(std::move(weights)) {
    if (!fine_tuned_) settings_.inputs = 0;
  }

  std::string_view name() const override { return NameOf(ModelKind::kMlp); }

  bool has_bounds() const override { return true; }

  void Predict(const Windows& windows, std::span<Distribution> out) const override {
    static WorkspacePool<Mlp> pool;
    Mlp mlp = pool.Take(MlpShapeFor(settings_.inputs));
    MlpInput input;
    for (int first = 0; first < settings_.horizon; first += MlpInput::kStretch) {
      std::vector<int> steps(std::min(settings_.horizon - first, MlpInput::kStretch));
      std::iota(steps.begin(), steps.end(), 0);
      input.Read(settings_, windows.origins(), first / MlpInput::kStretch, steps);
      const auto outputs =
          mlp.Predict(fine_tuned_ ? *fine_tuned_ : PretrainedMlp(), input.summaries(), input.steps(), steps);
      for (std::size_t row = 0; row < input.changes().size(); ++row) {
        const std::size_t origin = row / steps.size();
        const MlpInput::Ingredients& ingredients = input.ingredients()[origin];
        Distribution& distribution = out[origin * settings_.horizon + first + row % steps.size()];
        distribution =
            Mixture(ingredients, input.changes()[row], outputs.subspan(row * Mixture::kOutputs)).distribution();
        for (float& load : distribution.loads) load = ingredients.scale.Restore(load);
      }
    }
    pool.Return(std::move(mlp));
  }

 private:
  ForecastSettings settings_;
  std::shared_ptr<const std::vector<float>> fine_tuned_;
};

}  // namespace

MlpShape MlpShapeFor(int inputs) {
  return {.summary = static_cast<std::size_t>(MlpInput::SummarySize(inputs)),
          .features = MlpInput::kStepSize,
          .outputs = Mixture::kOutputs,
          .steps = MlpInput::kStretch};
}

std::vector<float> PretrainedMlpFor(int inputs) {
  return Mlp(MlpShapeFor(inputs)).layout().Widen(Mlp(MlpShapeFor(0)).layout(), PretrainedMlp());
}

std::shared_ptr<const Model> MakeMlp(const ForecastSettings& settings,
                                     std::shared_ptr<const std::vector<float>> weights) {
  return std::make_shared<MlpModel>(settings, std::move(weights));
}

}  // namespace foresail
