#pragma once

#include <map>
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
  void NoteCounts(const std::string& rule, std::span<const SeriesStatus> series);

  std::set<std::string> problems_;
  std::map<Labels, int> counts_;
};

}  // namespace foresail
