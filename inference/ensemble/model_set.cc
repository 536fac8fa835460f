#include "inference/ensemble/model_set.h"

#include "inference/models/ridge.h"
#include "inference/models/simple.h"
#include "inference/models/transformer.h"

namespace foresail {

std::shared_ptr<const ModelSet> MakeModelSet(const ForecastSettings& settings, const Trained* trained) {
  ModelSet set{.settings = settings, .trained = trained != nullptr};
  const ModelKind kind = settings.model;
  const bool all_simple = kind == ModelKind::kAuto || (!trained && NeedsTraining(kind));
  if (all_simple || kind == ModelKind::kNaive) set.models.push_back(MakeNaive(settings));
  if (all_simple || kind == ModelKind::kHolt) set.models.push_back(MakeHolt(settings));
  if (all_simple || kind == ModelKind::kSeasonal) set.models.push_back(MakeSeasonal(settings));
  if (trained && UsesRidge(kind)) set.models.push_back(MakeRidge(settings, trained->ridge));
  if (trained && UsesNetwork(kind)) set.models.push_back(MakeTransformer(settings, trained->network));
  return std::make_shared<const ModelSet>(std::move(set));
}

}  // namespace foresail
