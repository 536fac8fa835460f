// Pretrains one network on generated loads. scripts/pretrain runs it.
//
//   pretrain mlp|wtt SEED ROUNDS STATE WEIGHTS
//
// STATE is written after each round, and a run that finds it goes on from there.

#include <fmt/format.h>

#include "inference/pretraining/pretraining.h"
#include "io/archive.h"
#include "io/files.h"
#include "series/error.h"

namespace foresail::pretraining {
namespace {

constexpr std::size_t kLargestState = 64 << 20;

void Run(const Recipe& recipe, const std::filesystem::path& state, const std::filesystem::path& output) {
  Pretraining pretraining(recipe);
  const std::size_t count = pretraining.weights().size();
  if (std::filesystem::exists(state)) FromBytes(ReadFile(state, kLargestState), pretraining);
  if (pretraining.recipe() != recipe || pretraining.weights().size() != count) {
    throw InputError(fmt::format("{} is of another network, seed or length; delete it to start again", state.string()));
  }
  while (pretraining.rounds_done() < recipe.rounds) {
    const Stopwatch stopwatch;
    const double loss = pretraining.RunRound();
    WriteFileAtomically(state, ToBytes(pretraining));
    fmt::print(stderr, "{}: round {} of {}, loss {:.4f}, {:.1f}s\n", NameOf(recipe.model), pretraining.rounds_done(),
               recipe.rounds, loss, stopwatch.Seconds());
  }
  WriteFileAtomically(output, {reinterpret_cast<const char*>(pretraining.weights().data()), count * sizeof(float)});
}

}  // namespace
}  // namespace foresail::pretraining

int main(int argc, char** argv) try {
  using foresail::ModelKind;
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  if (arguments.size() != 5 || (arguments[0] != "mlp" && arguments[0] != "wtt")) {
    throw foresail::InputError("usage: pretrain mlp|wtt SEED ROUNDS STATE WEIGHTS");
  }
  const ModelKind model = arguments[0] == "mlp" ? ModelKind::kMlp : ModelKind::kWtt;
  foresail::pretraining::Run({model, std::stoull(arguments[1]), std::stoi(arguments[2])}, arguments[3], arguments[4]);
} catch (const std::exception& error) {
  fmt::print(stderr, "pretrain: {}\n", error.what());
  return 2;
}
