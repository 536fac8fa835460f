#include "inference/models/transformer.h"

#include <algorithm>

#include "inference/models/pretrained.h"
#include "inference/models/usual_spread.h"
#include "inference/models/workspace_pool.h"
#include "inference/network/network.h"

namespace foresail {
namespace {

class Transformer final : public Model {
 public:
  Transformer(const ForecastSettings& settings, std::vector<float> weights)
      : settings_(settings), weights_(std::move(weights)) {}

  std::string_view name() const override {
    return NameOf(settings_.model == ModelKind::kAuto ? ModelKind::kWtt : settings_.model);
  }

  bool has_bounds() const override { return true; }

  void Predict(const Windows& shared, std::span<Distribution> out) const override {
    static WorkspacePool<Network> pool;
    Windows windows(settings_);
    windows.Read(shared.origins());
    Network network = pool.Take(ShapeFor(settings_), kBatchSize);
    const auto output = network.Predict(weights_, windows.normalised());
    const std::size_t wanted = out.size() / windows.size();
    for (std::size_t i = 0; i < windows.size(); ++i) {
      for (std::size_t ahead = 0; ahead < wanted; ++ahead) {
        std::array<float, kQuantiles.size()> loads{};
        for (std::size_t q = 0; q < loads.size(); ++q) {
          loads[q] = windows.scale(i).Restore(output[(i * loads.size() + q) * settings_.horizon + ahead]);
        }
        // Nothing in the network keeps its quantiles from crossing.
        const float p90 = std::max(loads[0], loads[1]);
        out[i * wanted + ahead] = Through({loads[0], p90, std::max(p90, loads[2])});
      }
    }
    pool.Return(std::move(network));
  }

 private:
  ForecastSettings settings_;
  std::vector<float> weights_;
};

}  // namespace

NetworkShape ShapeFor(const ForecastSettings& settings) {
  const bool plain = settings.model == ModelKind::kITransformer;
  return {.variates = TokenCount(settings),
          .lookback = Lookback(settings),
          .outputs = static_cast<int>(kQuantiles.size()) * settings.horizon,
          .wavelet = !plain,
          .tcn = !plain};
}

bool HasPretrainedWtt(const ForecastSettings& settings) {
  return settings.model == ModelKind::kWtt && settings.horizon <= kPretrainedWttHorizon;
}

ForecastSettings TransformerForm(ForecastSettings settings) {
  if (HasPretrainedWtt(settings)) settings.horizon = kPretrainedWttHorizon;
  return settings;
}

std::vector<float> PretrainedWttFor(const ForecastSettings& form) {
  return WidenWeights(ShapeFor({.model = ModelKind::kWtt, .horizon = kPretrainedWttHorizon}), PretrainedWtt(),
                      ShapeFor(form));
}

std::shared_ptr<const Model> MakeTransformer(const ForecastSettings& form, std::vector<float> weights) {
  return std::make_shared<Transformer>(form, std::move(weights));
}

}  // namespace foresail
