#pragma once

#include <map>
#include <string>
#include <vector>

#include "engine/samples.h"
#include "engine/vetting/total_watch.h"
#include "rules/config/config.h"

namespace foresail {

// For the commands that read a rule's history without running it: finds the series that are no total load.
class LoadShapes {
 public:
  // The rule must outlive it.
  explicit LoadShapes(const RuleConfig& rule) : rule_(rule) {}

  // As Engine::Record.
  void Record(const Labels& labels, StepIndex first, std::span<const StepSample> samples);

  // What the text of the rule's expr shows, or else what each series' values do.
  std::vector<std::string> Problems() const;

 private:
  const RuleConfig& rule_;
  std::map<Labels, TotalWatch> watches_;
};

}  // namespace foresail
