#include "inference/ensemble/model_set.h"

#include "inference/models/mlp.h"
#include "inference/models/ridge.h"
#include "inference/models/simple.h"
#include "inference/models/transformer.h"

namespace foresail {

bool WaitsForTraining(const ForecastSettings& settings) {
  return settings.model == ModelKind::kLinear || (UsesTransformer(settings.model) && !HasPretrainedWtt(settings));
}

std::shared_ptr<const ModelSet> MakeModelSet(const ForecastSettings& settings,
                                             const std::shared_ptr<const Trained>& trained) {
  using enum ModelKind;
  const ModelKind kind = !trained && WaitsForTraining(settings) ? kAuto : settings.model;
  ModelSet set{.settings = settings, .reads_whole_windows = trained && UsesRidge(kind)};
  auto& models = set.models;
  if (kind == kAuto || kind == kNaive) models.push_back(MakeNaive(settings));
  if (kind == kHolt) models.push_back(MakeHolt(settings));
  if (kind == kSeasonal) models.push_back(MakeSeasonal(settings));
  if (trained && UsesRidge(kind)) models.push_back(MakeRidge(settings, trained->ridge));
  if (trained && !trained->transformer.empty()) {
    models.push_back(MakeTransformer(trained->TransformerForm(), trained->transformer));
  } else if (kind == kWtt) {
    const ForecastSettings form = TransformerForm({kWtt, settings.step, settings.horizon});
    models.push_back(MakeTransformer(form, PretrainedWttFor(form)));
  }
  if (kind == kPretrained) models.push_back(MakeMlp(settings, nullptr));
  if (UsesMlp(kind)) {
    using Weights = std::shared_ptr<const std::vector<float>>;
    models.push_back(MakeMlp(settings, trained && !trained->mlp.empty() ? Weights(trained, &trained->mlp) : nullptr));
  }
  return std::make_shared<const ModelSet>(std::move(set));
}

}  // namespace foresail
