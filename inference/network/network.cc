#include "inference/network/network.h"

#include <fmt/core.h>

#include <optional>
#include <stdexcept>
#include <utility>

#include "inference/network/layers/wtt_itransformer.h"
#include "series/error.h"

namespace foresail {
namespace {

const NetworkShape& Checked(const NetworkShape& shape) {
  constexpr int kMaxSize = 65'536;
  const std::pair<const char*, int> sizes[] = {
      {"variates", shape.variates}, {"lookback", shape.lookback},
      {"targets", shape.targets},   {"outputs", shape.outputs},
      {"width", shape.width},       {"layers", shape.layers},
      {"heads", shape.heads},       {"feed_forward", shape.feed_forward},
  };
  for (const auto& [name, size] : sizes) {
    if (size < 1 || size > kMaxSize) {
      throw InputError(fmt::format("the network's {} is {}; make it from 1 to {}", name, size, kMaxSize));
    }
  }
  if (shape.targets > shape.variates) {
    throw InputError(fmt::format("the network has {} targets among {} variates; make every target a variate",
                                 shape.targets, shape.variates));
  }
  if (shape.width % shape.heads != 0) {
    throw InputError(fmt::format("the network's {} heads cannot share a width of {}; make it a multiple of {}",
                                 shape.heads, shape.width, shape.heads));
  }
  return shape;
}

nn::WeightLayout LayoutOf(const NetworkShape& shape) {
  nn::WeightLayout layout;
  const nn::WttITransformer layers(layout, Checked(shape));
  return layout;
}

}  // namespace

std::size_t WeightCount(const NetworkShape& shape) { return LayoutOf(shape).size(); }

std::vector<float> InitialWeights(const NetworkShape& shape, std::uint64_t seed) { return LayoutOf(shape).Draw(seed); }

std::vector<float> WidenWeights(const NetworkShape& narrow, std::span<const float> weights, const NetworkShape& wide) {
  return LayoutOf(wide).Widen(LayoutOf(narrow), weights);
}

struct Network::Workspace {
  Workspace(const NetworkShape& network_shape, int largest_batch)
      : shape(Checked(network_shape)), max_batch(largest_batch), layers(layout, shape) {}

  void Check(nn::View weights, nn::View input) const {
    nn::RequireSize("weights", weights, layout.size());
    const std::size_t sample = static_cast<std::size_t>(shape.variates) * shape.lookback;
    if (input.empty() || input.size() % sample != 0 || std::cmp_greater(input.size() / sample, max_batch)) {
      throw std::invalid_argument(
          fmt::format("input has {} values, not 1 to {} samples of {}", input.size(), max_batch, sample));
    }
  }

  NetworkShape shape;
  int max_batch;
  nn::WeightLayout layout;
  nn::WttITransformer layers;
  nn::Buffer training_input;
  std::optional<nn::View> training_output;  // Present while the layers hold the activations of a Forward.
};

Network::Network(const NetworkShape& shape, int max_batch)
    : workspace_(std::make_unique<Workspace>(shape, max_batch)) {}
Network::Network(Network&& other) noexcept = default;
Network& Network::operator=(Network&& other) noexcept = default;
Network::~Network() = default;

std::span<const float> Network::Predict(std::span<const float> weights, std::span<const float> input) {
  workspace_->training_output.reset();
  workspace_->Check(weights, input);
  return workspace_->layers.Predict(weights, input);
}

std::span<const float> Network::Forward(std::span<const float> weights, std::span<const float> input, Dropout dropout) {
  workspace_->training_output.reset();
  const bool is_share = dropout.rate >= 0 && dropout.rate < 1;
  if (!is_share) throw std::invalid_argument(fmt::format("the dropout rate {} is not in [0, 1)", dropout.rate));
  workspace_->Check(weights, input);
  workspace_->training_output = workspace_->layers.Forward(weights, workspace_->training_input.Assign(input), dropout);
  return *workspace_->training_output;
}

void Network::Backward(std::span<const float> weights, std::span<const float> d_output, std::span<float> d_weights) {
  if (!workspace_->training_output) throw std::logic_error("Backward must follow Forward");
  nn::RequireSize("weights", weights, workspace_->layout.size());
  nn::RequireSize("d_output", d_output, workspace_->training_output->size());
  nn::RequireSize("d_weights", d_weights, weights.size());
  workspace_->layers.Backward(weights, d_output, d_weights);
}

const NetworkShape& Network::shape() const { return workspace_->shape; }

int Network::max_batch() const { return workspace_->max_batch; }

}  // namespace foresail
