// Foresail's side of `scripts/bench peers`. It is a process of its own, because PyTorch brings its own oneDNN and
// OpenMP.
//
// Usage: peers_worker FOLDER native|avx2 mlp|wtt
//
// It prints the task as a line of JSON, and then answers each line "JOB SIZE REPEATS" with the CPU seconds of one
// repeat. Tensors go to FOLDER as raw floats.

#include <fmt/format.h>
#include <hwy/targets.h>

#include <ctime>
#include <functional>
#include <iostream>

#include "bench/peers/task.h"
#include "inference/models/model.h"
#include "inference/network/ops/matmul.h"
#include "inference/network/optimiser.h"

namespace foresail {
namespace {

constexpr float kRate = 1e-4f;
constexpr AdamWSettings kOptimiser{.max_gradient_norm = 1};

std::unique_ptr<Task> TaskFor(std::string_view network) {
  if (network == "mlp") return MakeMlpTask();
  if (network == "wtt") return MakeWttTask();
  throw std::invalid_argument(fmt::format("there is no network called {}", network));
}

class Jobs {
 public:
  Jobs(std::filesystem::path folder, std::unique_ptr<Task> task) : folder_(std::move(folder)), task_(std::move(task)) {
    Save(folder_ / "weights", weights_);
    task_->SaveSamples(folder_);
  }

  std::string Json() const {
    return fmt::format(R"({{{}, "samples": {}, "batch": {}, "rate": {}, "weight_decay": {}, "max_gradient_norm": {}}})",
                       task_->JsonMembers(), kLargestBatch, kBatchSize, kRate, kOptimiser.weight_decay,
                       kOptimiser.max_gradient_norm);
  }

  std::function<void()> Find(const std::string& name, std::size_t size) {
    if (size < 1 || size > kLargestBatch) throw std::invalid_argument(fmt::format("no job has size {}", size));
    if (name == "predict") return [this, size] { task_->Predict(weights_, size); };
    if (name == "train") return [this, size] { Train(size); };
    if (name == "save") return [this, size] { SaveResults(size); };
    if (name == "multiply") return [this, size] { Multiply(size); };
    throw std::invalid_argument(fmt::format("there is no job called {}", name));
  }

 private:
  void Train(std::size_t batch) {
    task_->FindGradients(trained_, batch, gradients_);
    optimiser_.Step(trained_, gradients_, kRate);
  }

  // What the peers must agree with.
  void SaveResults(std::size_t batch) {
    Save(folder_ / "output", task_->Predict(weights_, batch));
    task_->FindGradients(weights_, batch, gradients_);
    Save(folder_ / "gradients", gradients_);
  }

  void Multiply(std::size_t side) {
    const nn::Matrix square{nn::View(square_).first(side * side), side};
    SetProduct(square, square, product_.Resize(side * side));
  }

  std::filesystem::path folder_;
  std::unique_ptr<Task> task_;
  std::vector<float> trained_ = task_->RandomWeights();
  std::vector<float> gradients_ = trained_;
  nn::Buffer aligned_;  // As the pretrained weights are.
  nn::View weights_ = aligned_.Assign(trained_);
  AdamW optimiser_{weights_.size(), kOptimiser};
  std::vector<float> square_ = Noise(kLargestBatch * kLargestBatch, 3);
  nn::Buffer product_;
};

double ThreadSeconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) * 1e-9;
}

void Serve(Jobs& jobs) {
  std::cout << jobs.Json() << std::endl;
  std::string name;
  for (std::size_t size = 0, repeats = 0; std::cin >> name >> size >> repeats;) {
    const auto job = jobs.Find(name, size);
    const double began = ThreadSeconds();
    for (std::size_t i = 0; i < repeats; ++i) job();
    std::cout << (ThreadSeconds() - began) / static_cast<double>(repeats) << std::endl;
  }
}

}  // namespace
}  // namespace foresail

int main(int argc, char** argv) try {
  if (argc != 4) {
    throw std::invalid_argument("it needs a folder, an instruction set and a network; run scripts/bench peers");
  }
  // The better an instruction set, the lower its bit.
  if (std::string_view(argv[2]) == "avx2") hwy::DisableTargets(HWY_AVX2 - 1);
  foresail::Jobs jobs(argv[1], foresail::TaskFor(argv[3]));
  foresail::Serve(jobs);
} catch (const std::exception& error) {
  std::cerr << "peers_worker: " << error.what() << '\n';
  return 1;
}
