#include <fmt/format.h>

#include "bench/peers/task.h"
#include "inference/models/transformer.h"
#include "inference/network/loss.h"
#include "inference/network/network.h"

namespace foresail {
namespace {

class WttTask final : public Task {
 public:
  std::string JsonMembers() const override {
    return fmt::format(
        R"("shape": {{"variates": {}, "lookback": {}, "targets": {}, "outputs": {}, "width": {}, "layers": {}, )"
        R"("heads": {}, "feed_forward": {}, "wavelet": {}, "tcn": {}, "token_offsets": {}}}, "quantiles": [{}])",
        shape_.variates, shape_.lookback, shape_.targets, shape_.outputs, shape_.width, shape_.layers, shape_.heads,
        shape_.feed_forward, shape_.wavelet, shape_.tcn, shape_.token_offsets, fmt::join(kQuantiles, ", "));
  }

  void SaveSamples(const std::filesystem::path& folder) const override {
    Save(folder / "windows", windows_);
    Save(folder / "truth", truth_);
  }

  std::vector<float> RandomWeights() const override { return InitialWeights(shape_, 1); }

  nn::View Predict(nn::View weights, std::size_t batch) override {
    return network_.Predict(weights, Batch(windows_, batch));
  }

  void FindGradients(nn::View weights, std::size_t batch, nn::MutableView gradients) override {
    const nn::View output = network_.Forward(weights, Batch(windows_, batch), {});
    d_output_.resize(output.size());
    PinballLoss(output, Batch(truth_, batch), kQuantiles, settings_.horizon, d_output_);
    network_.Backward(weights, d_output_, gradients);
  }

 private:
  ForecastSettings settings_;
  NetworkShape shape_ = ShapeFor(settings_);
  Network network_{shape_, kLargestBatch};
  std::vector<float> windows_ = Noise(kLargestBatch * shape_.variates * shape_.lookback, 1);
  std::vector<float> truth_ = Noise(kLargestBatch * settings_.horizon, 2);
  std::vector<float> d_output_;
};

}  // namespace

std::unique_ptr<Task> MakeWttTask() { return std::make_unique<WttTask>(); }

}  // namespace foresail
