#include "inference/training/train.h"

#include "inference/models/mlp.h"
#include "inference/models/ridge.h"
#include "inference/models/transformer.h"
#include "inference/training/examples.h"
#include "inference/training/fine_tuning.h"

namespace foresail {
namespace {

constexpr std::size_t kRidgeOrigins = 12288;
// Of about 3,000 steps. From fewer the MLP unlearns more than it learns, though only so can it come to use inputs.
constexpr std::size_t kLeastToFineTune = 2000;
constexpr Schedule kFineTuning{.updates = 300, .peak_rate = 1e-3F};
constexpr Schedule kRefreshing{.updates = 100, .peak_rate = 1e-3F};  // The last training has seen most of the history.
constexpr Schedule kFromNothing{.updates = 900, .peak_rate = 2e-3F};

std::vector<float> TrainRidge(const TrainingJob& job, const Examples& examples) {
  std::vector<Origin> origins(std::min(kRidgeOrigins, 2 * examples.training.size()));
  for (std::size_t i = 0; i < origins.size(); ++i) {
    origins[i] = examples.Draw(static_cast<double>(i) / static_cast<double>(origins.size()));
  }
  return FitRidge(job.settings, origins);
}

std::vector<float> TrainMlp(const TrainingJob& job, const Examples& examples, std::int64_t steps,
                            const std::stop_token& stop) {
  if (examples.training.size() < kLeastToFineTune && job.settings.inputs == 0) return {};
  const std::vector<float> pretrained = PretrainedMlpFor(job.settings.inputs);
  const auto learner = MakeMlpLearner(job.settings.inputs);
  FineTuning tuning(*learner, job, examples, pretrained);
  if (job.previous && !job.previous->mlp.empty()) tuning.Consider(job.previous->mlp);
  const bool goes_on = job.previous && 2 * job.previous->steps > steps;
  tuning.Run(goes_on ? kRefreshing : kFineTuning, stop);
  return tuning.best() == pretrained ? std::vector<float>{} : tuning.best();
}

std::vector<float> TrainTransformer(const TrainingJob& job, const Examples& examples, const std::stop_token& stop) {
  const ForecastSettings form = TransformerForm(job.settings);
  const auto learner = MakeTransformerLearner(form);
  FineTuning tuning(*learner, job, examples,
                    HasPretrainedWtt(form) ? PretrainedWttFor(form) : learner->RandomWeights(job.seed));
  const bool has_previous = job.previous && job.previous->transformer_horizon == form.horizon;
  if (has_previous) tuning.Consider(job.previous->transformer);
  // Tokens for inputs are new to the pretrained network, and upset it at first.
  tuning.Run(has_previous || (HasPretrainedWtt(form) && form.inputs == 0) ? kFineTuning : kFromNothing, stop);
  return tuning.best();
}

}  // namespace

std::int64_t StepsToTrain(const ForecastSettings& settings) { return 5 * (Lookback(settings) + settings.horizon); }

std::string_view WhyNotFineTuned(const Trained& trained) {
  if (!UsesMlp(trained.settings.model) || !trained.mlp.empty()) return {};
  return "the network keeps its pretrained weights: fine-tuning needs about 3,000 steps of history, and must do better";
}

std::optional<Trained> Train(const TrainingJob& job, const std::stop_token& stop) {
  Trained trained{.settings = job.settings};
  for (const Variates& series : job.series) {
    trained.until = std::max(trained.until, StartOf(series.load.end(), job.settings.step));
    trained.steps = std::max(trained.steps, series.load.known());
  }
  const Examples examples = SplitExamples(job.settings, job.series);
  if (UsesRidge(job.settings.model)) trained.ridge = TrainRidge(job, examples);
  if (UsesMlp(job.settings.model)) trained.mlp = TrainMlp(job, examples, trained.steps, stop);
  if (UsesTransformer(job.settings.model)) {
    trained.transformer = TrainTransformer(job, examples, stop);
    trained.transformer_horizon = TransformerForm(job.settings).horizon;
  }
  if (stop.stop_requested()) return std::nullopt;
  return trained;
}

}  // namespace foresail
