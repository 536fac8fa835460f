#include "rules/live/load_shapes.h"

#include <fmt/format.h>

namespace foresail {

void LoadShapes::Record(const Labels& labels, StepIndex first, std::span<const StepSample> samples) {
  TotalWatch& watch = watches_.try_emplace(labels, rule_.engine.SettlingTime()).first->second;
  for (const StepSample& sample : samples) {
    const Timestamp end = StartOf(++first, rule_.engine.step);
    if (IsLoad(sample.load)) watch.Pass(end, sample.load, sample.replicas);
  }
}

std::vector<std::string> LoadShapes::Problems() const {
  if (!rule_.engine.not_total.empty()) return {rule_.engine.not_total};
  std::vector<std::string> problems;
  for (const auto& [labels, watch] : watches_) {
    const std::string problem = watch.Problem();
    if (!problem.empty())
      problems.push_back(fmt::format("{}: {}", labels.empty() ? "expr" : labels.ToString(), problem));
  }
  return problems;
}

}  // namespace foresail
