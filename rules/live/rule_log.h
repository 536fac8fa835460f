#pragma once

#include <set>

#include "engine/samples.h"
#include "rules/live/snapshot.h"

namespace foresail {

// Logs what has changed from one evaluation of a rule to the next: its problems, and each count with its reason.
class RuleLog {
 public:
  void Note(const std::string& rule, const RuleSnapshot& snapshot, std::span<const LiveSample> samples);

 private:
  void NoteProblems(const std::string& rule, const RuleSnapshot& snapshot, std::span<const LiveSample> samples);

  std::set<std::string> problems_;
};

}  // namespace foresail
