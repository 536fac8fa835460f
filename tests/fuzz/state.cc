// A rule's checkpoint.

#include <sstream>

#include "rules/live/checkpoint.h"
#include "tests/fuzz/targets.h"

namespace foresail::fuzz {
namespace {

using namespace std::chrono_literals;

const RuleConfig& Rule() {
  static const RuleConfig rule{.engine = {.model = ModelKind::kHolt, .history = 1h, .policy = Policy{}}};
  return rule;
}

constexpr Timestamp kNow{1h};

std::string SeriesRecord() {
  Engine engine(Rule().engine);
  const Labels labels{{"app", "web"}};
  engine.Record(labels, 0, std::vector<StepSample>(60, {.load = 5}));
  engine.CompleteHistory(60);
  engine.Evaluate(kNow, std::array{LiveSample{labels, 5, Workload{}}});
  return EncodeSeries(labels, engine.series().at(labels));
}

std::string FileWith(const std::string& series) {
  return CheckpointHead({.evaluated = kNow}) + CheckpointRecord(series) + CheckpointRecord({});
}

bool AcceptsFile(const std::string& bytes) {
  std::istringstream stream(bytes);
  return PassesWithout<InputError>([&] { ReadCheckpoint(stream, Rule(), {}, kNow); });
}

// The checksums would stop nearly every mutation, so the bytes are also tried as a series with a right one.
bool AcceptsCheckpoint(const std::string& bytes) { return AcceptsFile(bytes) || AcceptsFile(FileWith(bytes)); }

}  // namespace

std::vector<Target> StateTargets() {
  return {{"checkpoints", AcceptsCheckpoint, {FileWith(SeriesRecord()), SeriesRecord()}}};
}

}  // namespace foresail::fuzz
