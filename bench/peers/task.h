#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "inference/network/buffer.h"

namespace foresail {

inline constexpr std::size_t kLargestBatch = 1024;

// A network as the product runs it, on generated samples. A batch is the first so many of them.
class Task {
 public:
  virtual ~Task() = default;

  // What the peers need to do the same: members of a JSON object, and tensors whose rows are the samples.
  virtual std::string JsonMembers() const = 0;
  virtual void SaveSamples(const std::filesystem::path& folder) const = 0;

  virtual std::vector<float> RandomWeights() const = 0;
  virtual nn::View Predict(nn::View weights, std::size_t batch) = 0;
  virtual void FindGradients(nn::View weights, std::size_t batch, nn::MutableView gradients) = 0;
};

std::unique_ptr<Task> MakeMlpTask();
std::unique_ptr<Task> MakeWttTask();

std::vector<float> Noise(std::size_t size, unsigned seed);

// The first rows of a tensor that has kLargestBatch.
inline nn::View Batch(nn::View all, std::size_t size) { return all.first(all.size() / kLargestBatch * size); }

// As raw floats.
void Save(const std::filesystem::path& path, nn::View values);

}  // namespace foresail
