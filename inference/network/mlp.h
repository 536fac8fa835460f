#pragma once

#include <optional>
#include <span>
#include <vector>

#include "inference/network/layers/feed_forward.h"
#include "inference/network/layers/layer_norm.h"
#include "inference/network/ops/context.h"

namespace foresail {

struct MlpShape {
  std::size_t summary = 0;   // The features of a sample,
  std::size_t features = 0;  // those of each of its steps,
  std::size_t outputs = 0;   // and what comes out for each step.
  std::size_t steps = 0;     // That a sample may have.
  std::size_t width = 128;
  std::size_t hidden = 256;
  std::size_t blocks = 2;
  std::size_t step_width = 64;
  std::size_t step_hidden = 96;
  std::size_t note = 8;  // How much the encoder tells each step apart from the others.

  bool operator==(const MlpShape&) const = default;
};

// Two residual perceptrons. The encoder reads a sample's summary once. The decoder, which all steps share, then reads
// what the encoder made of it beside the features of one step.
//
// Like a Network, it is a workspace for one thread, and holds no weights.
class Mlp {
 public:
  explicit Mlp(const MlpShape& shape);

  // From [batch, summary] and [batch, steps, features] to [batch, steps, outputs], which is valid until the next
  // Predict or Forward. `steps` says which they are.
  nn::View Predict(nn::View weights, nn::View summaries, nn::View features, std::span<const int> steps);

  // The same for training. It keeps what Backward needs, so the last three arguments must last until then.
  nn::View Forward(nn::View weights, nn::View summaries, nn::View features, std::span<const int> steps);

  // Overwrites `d_weights` with the gradient at the last Forward, which had no Predict after it.
  void Backward(nn::View weights, nn::View d_output, nn::MutableView d_weights);

  const MlpShape& shape() const { return shape_; }
  const nn::WeightLayout& layout() const { return layout_; }

 private:
  struct Block {
    nn::FeedForward feed_forward;
    nn::LayerNorm norm;
  };

  static std::vector<Block> Blocks(nn::WeightLayout& layout, const MlpShape& shape);
  nn::View Encode(nn::View weights, nn::View summaries, nn::View features, std::span<const int> steps);
  // A row is one step of one sample. `features` are those of the rows from `first_row` on.
  nn::View Decode(nn::View weights, nn::View contexts, std::size_t first_row, nn::View features);

  MlpShape shape_;
  nn::ContextShape context_shape_;
  nn::WeightLayout layout_;
  nn::Linear summary_;
  std::vector<Block> encoder_;
  nn::Linear context_;  // What all steps are told, and then a note for each.
  nn::Linear features_;
  nn::FeedForward decoder_;
  nn::Linear head_;
  nn::Buffer predictions_;
  nn::Buffer d_contexts_;
  std::optional<std::size_t> training_batch_;  // Present while the layers hold the activations of a Forward.
};

}  // namespace foresail
