#include "inference/network/mlp.h"

#include "inference/network/ops/sums.h"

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
      summary_(layout_, shape.summary, shape.width),
      encoder_(Blocks(layout_, shape)),
      context_(layout_, shape.width, ContextSize()),
      features_(layout_, shape.features, shape.step_width),
      decoder_(layout_, shape.step_width, shape.step_hidden),
      head_(layout_, shape.step_width, shape.outputs) {}

View Mlp::Forward(View weights, View summaries, View features, std::span<const int> steps) {
  nn::RequireSize("weights", weights, layout_.size());
  const std::size_t batch = summaries.size() / shape_.summary;
  nn::RequireSize("features", features, batch * steps.size() * shape_.features);
  steps_ = steps;
  View x = summary_.Forward(weights, summaries);
  for (Block& block : encoder_) x = block.norm.Forward(weights, block.feed_forward.Forward(weights, x, {}));
  const View contexts = context_.Forward(weights, x);
  const MutableView all_rows = features_.Forward(weights, features);
  const std::size_t width = shape_.step_width;
  for (std::size_t sample = 0; sample < batch; ++sample) {
    const View context = contexts.subspan(sample * ContextSize(), ContextSize());
    const MutableView rows = all_rows.subspan(sample * steps.size() * width, steps.size() * width);
    nn::AddToRows(context.first(width), rows);
    for (std::size_t i = 0; i < steps.size(); ++i) {
      nn::Add(context.subspan(width + steps[i] * shape_.note, shape_.note), rows.subspan(i * width, shape_.note));
    }
  }
  return head_.Forward(weights, decoder_.Forward(weights, all_rows, {}));
}

void Mlp::Backward(View weights, View d_output, MutableView d_weights) {
  nn::RequireSize("d_weights", d_weights, layout_.size());
  std::ranges::fill(d_weights, 0.0F);
  const View d_all_rows = decoder_.Backward(weights, head_.Backward(weights, d_output, d_weights), d_weights);
  features_.AddWeightGradients(d_all_rows, d_weights);
  const std::size_t width = shape_.step_width;
  const std::size_t batch = d_all_rows.size() / width / steps_.size();
  const MutableView d_contexts = d_context_.Zeros(batch * ContextSize());
  for (std::size_t sample = 0; sample < batch; ++sample) {
    const MutableView d_context = d_contexts.subspan(sample * ContextSize(), ContextSize());
    const View d_rows = d_all_rows.subspan(sample * steps_.size() * width, steps_.size() * width);
    nn::AddRows(d_rows, d_context.first(width));
    for (std::size_t i = 0; i < steps_.size(); ++i) {
      nn::Add(d_rows.subspan(i * width, shape_.note), d_context.subspan(width + steps_[i] * shape_.note, shape_.note));
    }
  }
  View dx = context_.Backward(weights, d_contexts, d_weights);
  for (std::size_t i = encoder_.size(); i-- > 0;) {
    dx = encoder_[i].feed_forward.Backward(weights, encoder_[i].norm.Backward(weights, dx, d_weights), d_weights);
  }
  summary_.AddWeightGradients(dx, d_weights);
}

}  // namespace foresail
