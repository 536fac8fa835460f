#pragma once

#include <istream>

#include "engine/engine.h"
#include "engine/saved_series.h"
#include "rules/live/history_loader.h"
#include "series/error.h"

namespace foresail {

// docs/reference/storage.md gives a checkpoint's bytes.

struct RuleProgress {
  Basis basis;
  Timestamp evaluated;  // The latest time that the clock has shown.
  HistoryPosition position;

  void Persist(auto& archive) { archive(basis, evaluated, position); }
};

// All that a rule hands on, to the next process or to its successor in a reload.
struct RuleState {
  RuleProgress progress;
  Engine::AllSeries series;
};

// It is whole, but of no use to the rule as it now stands.
class UnsuitableCheckpoint : public InputError {
 public:
  using InputError::InputError;
};

// `server` is any text that tells one source of data from another.
Basis BasisOf(const RuleConfig& rule, std::string_view server, const Shard& shard);

// Throws UnsuitableCheckpoint unless a rule with `basis` can go on from there.
void CheckSuits(const RuleProgress& progress, const RuleConfig& rule, const Basis& basis, Timestamp now);

// A checkpoint is its head, a record for each series' bytes, and a record of none.
std::string CheckpointHead(const RuleProgress& progress);
std::string CheckpointRecord(std::string_view bytes);

// Throws InputError if it is damaged or of a later version, and as CheckSuits does.
RuleState ReadCheckpoint(std::istream& stream, const RuleConfig& rule, const Basis& basis, Timestamp now);

}  // namespace foresail
