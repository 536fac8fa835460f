#include "inference/network/mlp.h"

#include <algorithm>
#include <stdexcept>

namespace foresail {

using nn::MutableView;
using nn::View;

std::vector<Mlp::Block> Mlp::Blocks(nn::WeightLayout& layout, const MlpShape& shape) {
  std::vector<Block> blocks;
  for (std::size_t i = 0; i < shape.blocks; ++i)
    blocks.push_back({{layout, shape.width, shape.hidden}, {layout, shape.width}});
  return blocks;
}

Mlp::Mlp(const MlpShape& shape)
    : shape_(shape),
      context_shape_{.width = shape.step_width, .note = shape.note, .possible_steps = shape.steps},
      summary_(layout_, shape.summary, shape.width),
      encoder_(Blocks(layout_, shape)),
      context_(layout_, shape.width, context_shape_.size()),
      features_(layout_, shape.features, shape.step_width),
      decoder_(layout_, shape.step_width, shape.step_hidden),
      head_(layout_, shape.step_width, shape.outputs) {}

View Mlp::Predict(View weights, View summaries, View features, std::span<const int> steps) {
  // So few rows at a time that the decoder's activations stay in the cache.
  constexpr std::size_t kTile = 192;
  const View contexts = Encode(weights, summaries, features, steps);
  const std::size_t rows = features.size() / shape_.features;
  const MutableView predictions = predictions_.Resize(rows * shape_.outputs);
  for (std::size_t row = 0; row < rows; row += kTile) {
    const View tile = features.subspan(row * shape_.features, std::min(kTile, rows - row) * shape_.features);
    std::ranges::copy(Decode(weights, contexts, row, tile), &predictions[row * shape_.outputs]);
  }
  return predictions;
}

View Mlp::Forward(View weights, View summaries, View features, std::span<const int> steps) {
  const View outputs = Decode(weights, Encode(weights, summaries, features, steps), 0, features);
  training_batch_ = summaries.size() / shape_.summary;
  return outputs;
}

View Mlp::Encode(View weights, View summaries, View features, std::span<const int> steps) {
  training_batch_.reset();
  nn::RequireSize("weights", weights, layout_.size());
  nn::RequireSize("features", features, summaries.size() / shape_.summary * steps.size() * shape_.features);
  context_shape_.steps = steps;
  View x = summary_.Forward(weights, summaries);
  for (Block& block : encoder_) x = block.norm.Forward(weights, block.feed_forward.Forward(weights, x, {}));
  return context_.Forward(weights, x);
}

View Mlp::Decode(View weights, View contexts, std::size_t first_row, View features) {
  const MutableView rows = features_.ForwardWithoutBias(weights, features);
  nn::AddContexts(context_shape_, contexts, features_.Bias(weights), first_row, rows);
  return head_.Forward(weights, decoder_.Forward(weights, rows, {}));
}

void Mlp::Backward(View weights, View d_output, MutableView d_weights) {
  if (!training_batch_) throw std::logic_error("Backward must follow Forward");
  const std::size_t batch = *training_batch_;
  nn::RequireSize("d_output", d_output, batch * context_shape_.steps.size() * shape_.outputs);
  nn::RequireSize("d_weights", d_weights, layout_.size());
  const View d_rows = decoder_.Backward(weights, head_.Backward(weights, d_output, d_weights), d_weights);
  features_.SetWeightGradients(d_rows, d_weights);
  const MutableView d_contexts = d_contexts_.Resize(batch * context_shape_.size());
  nn::AddContextsBackward(context_shape_, d_rows, d_contexts);
  View dx = context_.Backward(weights, d_contexts, d_weights);
  for (std::size_t i = encoder_.size(); i-- > 0;) {
    dx = encoder_[i].feed_forward.Backward(weights, encoder_[i].norm.Backward(weights, dx, d_weights), d_weights);
  }
  summary_.SetWeightGradients(dx, d_weights);
}

}  // namespace foresail
