#pragma once

#include "rules/live/join.h"
#include "rules/live/rule_reader.h"

namespace foresail {

// What a rule's settings tell of its pods over some steps. It only explains the load, so a query that has no answer
// there leaves gaps.
class PodHistory {
 public:
  // What to read, beside what a ceiling or a learner needs.
  enum class Counts { kNone, kReplicas, kReplicasAndReady };

  // `grid` has one instant in each step. Throws ReadError.
  PodHistory(const RuleConfig& rule, RuleReader& reader, const TimeGrid& grid, Counts counts,
             const std::stop_token& stop);

  // Sets all that each sample says of the pods.
  void Describe(const Labels& load, std::span<StepSample> samples);

 private:
  // A setting of one series, from some steps before the grid.
  std::vector<double> ValuesOf(const std::string& key, const Labels& load);

  std::size_t steps_;
  std::size_t earlier_steps_ = 0;  // A load is a mean over these too.
  std::map<std::string, std::variant<double, Join>> settings_;
};

}  // namespace foresail
