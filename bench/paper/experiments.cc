#include "bench/paper/experiments.h"

#include <fmt/format.h>

#include "series/error.h"

namespace foresail::paper {
namespace {

using namespace std::chrono_literals;

// Of 1e-4, 2e-4 and 5e-4, this rate gave itransformer the least validation MSE on both ETT sets at 96 to 96.
constexpr Recipe kLiuRecipe{.rate = 2e-4f, .decay = 0.5f, .dropout = 0.1f, .loss = Loss::kMse};

// Chen et al. give the rate, dropout and loss. Keeping the rate constant validated better than halving it.
constexpr Recipe kChenRecipe{.rate = 1e-4f, .decay = 1, .dropout = 0.2f, .loss = Loss::kRmse};

constexpr Duration kAlibabaStep = 30s;

// A file's columns, not yet split.
struct Source {
  std::string name;
  std::filesystem::path path;
  std::vector<Column> columns;

  Split Shares() const { return SplitByShare(static_cast<int>(columns.front().size())); }

  Dataset Cut(const Split& split) const {
    try {
      return Standardise(columns, split);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}", path.string(), error.what()));
    }
  }
};

Source Read(const std::string& name, const std::filesystem::path& path, const std::vector<std::string>& columns,
            Duration step) {
  if (!std::filesystem::exists(path)) {
    throw InputError(fmt::format(
        "{} is missing. The traces are public, but no part of Foresail: docs/research/paper.md says where they "
        "come from. Name their folder with --traces",
        path.string()));
  }
  return {name, path, ReadColumns(path, columns, step)};
}

Source ReadEtt(const std::filesystem::path& traces, const std::string& name) {
  return Read(name, traces / "ett" / (name + ".csv"), {"HUFL", "HULL", "MUFL", "MULL", "LUFL", "LULL", "OT"}, 1h);
}

Experiment Lookback(const Source& ett, int lookback) {
  return {.study = "lookback",
          .data_name = ett.name,
          .data = ett.Cut(kEttMonths),
          .task = {.lookback = lookback, .targets = static_cast<int>(ett.columns.size())},
          .recipe = kLiuRecipe};
}

Experiment Standard(const Source& ett, const std::string& figure) {
  Experiment experiment = Lookback(ett, 96);
  experiment.study = "standard";
  experiment.figure = figure;
  return experiment;
}

Experiment Horizon(const Source& ett, int horizon) {
  return {.study = "horizon",
          .data_name = ett.name,
          .data = ett.Cut(ett.Shares()),
          .task = {.horizon = horizon, .targets = static_cast<int>(ett.columns.size())},
          .recipe = kChenRecipe};
}

Experiment Ablation(const Source& alibaba, Duration ahead, bool cpu_hidden) {
  Experiment experiment{.study = cpu_hidden ? "ablation" : "with-cpu",
                        .data_name = alibaba.name,
                        .data = alibaba.Cut(alibaba.Shares()),
                        .task = {.horizon = static_cast<int>(ahead / kAlibabaStep), .targets_hidden = cpu_hidden},
                        .recipe = kChenRecipe,
                        .variants = {kITransformer, kTcnOnly, kWaveletOnly, kWtt}};
  experiment.unit = experiment.data.deviations.front();  // Back to percent of CPU.
  return experiment;
}

}  // namespace

std::vector<Experiment> PlanExperiments(const std::filesystem::path& traces, bool full) {
  const Source etts[] = {ReadEtt(traces, "ETTh1"), ReadEtt(traces, "ETTh2")};
  std::vector<Experiment> plan{Standard(etts[0], "etth1"), Standard(etts[1], "etth2")};
  if (!full) return plan;

  for (const Source& ett : etts) {
    for (const int horizon : {72, 168}) plan.push_back(Horizon(ett, horizon));
  }
  for (const Source& ett : etts) {
    for (const int lookback : {48, 192, 336}) plan.push_back(Lookback(ett, lookback));
  }
  const Source alibaba = Read("Alibaba", traces / "minute" / "alibaba_cluster.csv",
                              {"cpu", "net_in", "net_out", "disk_io", "mem"}, kAlibabaStep);
  for (const Duration ahead : {1h, 4h}) plan.push_back(Ablation(alibaba, ahead, /*cpu_hidden=*/true));
  // The paper leaves CPU out of the inputs, which no autoscaler would do. This shows whether that choice matters.
  plan.push_back(Ablation(alibaba, 1h, /*cpu_hidden=*/false));
  return plan;
}

}  // namespace foresail::paper
