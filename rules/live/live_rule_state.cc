// How a live rule's state outlives it: through a reload, and through a checkpoint.

#include <spdlog/spdlog.h>

#include <utility>

#include "rules/live/live_rule.h"

namespace foresail {
namespace {

constexpr Duration kLongestBetweenSaves = std::chrono::minutes(5);
constexpr int kMostEvaluationsBetweenSaves = 20;
constexpr std::size_t kBytesPerPiece = 1 << 20;  // An evaluation waits for the encoding of one at most.

std::optional<int> ConstantOf(const std::optional<Setting>& bound) {
  const double* constant = bound ? std::get_if<double>(&*bound) : nullptr;
  return constant ? std::optional(static_cast<int>(*constant)) : std::nullopt;
}

class Abandoned : public std::exception {};

}  // namespace

// Not in the constructor, so that neither a start nor a reload waits for the disk or for a read of the predecessor's.
void LiveRule::Begin() {
  std::call_once(begun_, [this] {
    const std::shared_ptr<LiveRule> predecessor = std::exchange(predecessor_, nullptr);
    try {
      if (predecessor) return Inherit(*predecessor);
      std::optional<RuleState> state =
          storage_ ? storage_->LoadCheckpoint(*config_, basis_, clock_.Now()) : std::nullopt;
      if (!state) return;
      spdlog::info("rule {}: going on from the checkpoint of {}, with {} series", config_->name,
                   FormatTime(std::chrono::floor<std::chrono::seconds>(state->progress.evaluated)),
                   state->series.size());
      const bool has_expired = clock_.Now() > state->progress.evaluated + config_->engine.keep_for;
      for (auto& [labels, series] : state->series) series.live.front().decider.NoteStopped(has_expired);
      const std::scoped_lock lock(history_mutex_, engine_mutex_);
      GoOnFrom(*std::move(state));
    } catch (const UnsuitableCheckpoint& error) {
      spdlog::info("rule {}: the history is read again. {}{}", config_->name,
                   predecessor ? "Its state is dropped: " : "", error.what());
    } catch (const std::exception& error) {
      NoteStorageFailure();
      spdlog::warn("rule {}: the history is read again. {}", config_->name, error.what());
    }
  });
}

void LiveRule::Inherit(LiveRule& predecessor) {
  predecessor.Begin();
  const std::scoped_lock lock(predecessor.history_mutex_, predecessor.engine_mutex_, history_mutex_, engine_mutex_);
  RuleState state{predecessor.progress_, predecessor.engine_->TakeSeries()};
  const bool had_history = predecessor.history_read_;
  predecessor.StartAfresh();
  std::swap(log_, predecessor.log_);
  if (state.series.empty()) return;
  CheckSuits(state.progress, *config_, basis_, clock_.Now());
  // A new policy must first be told of the step that is not yet whole.
  history_read_ = had_history && state.progress.basis.policy == basis_.policy;
  GoOnFrom(std::move(state));
  if (history_read_) engine_->CompleteHistory(progress_.position.next);
}

void LiveRule::GoOnFrom(RuleState state) {
  const WorkloadSettings scale = config_->scale.value_or(WorkloadSettings{});
  for (auto& [labels, series] : state.series) {
    Refit(series, config_->engine, state.progress.basis, basis_);
    series.live.front().decider.Bound(ConstantOf(scale.min), ConstantOf(scale.max));
  }
  engine_->Restore(std::move(state.series));
  loader_.Seek(state.progress.position);
  progress_ = {basis_, state.progress.evaluated, state.progress.position};
}

bool LiveRule::SaveIfDue(const std::stop_token& stop) {
  if (!storage_) return false;
  const Timestamp now = clock_.Now();
  const Duration period = std::min(kLongestBetweenSaves, kMostEvaluationsBetweenSaves * config_->interval);
  {
    const std::scoped_lock lock(shared_mutex_);
    if (!snapshot_->settled || std::chrono::abs(now - saved_) < period) return false;
    saved_ = now;
  }
  Save(stop);
  return true;
}

void LiveRule::Save(const std::stop_token& stop) try {
  if (!storage_) return;
  const std::scoped_lock saving(save_mutex_);
  std::unique_lock lock(engine_mutex_);
  if (!history_read_) return;
  std::string piece = CheckpointHead(progress_);
  const std::uint64_t generation = generation_;
  lock.unlock();

  // A later series may have been through more evaluations than an earlier one, as each keeps its own place.
  std::optional<Labels> last;
  bool ended = false;
  std::size_t bytes = 0;
  const Stopwatch stopwatch;
  storage_->SaveCheckpoint(*config_, [&] {
    if (ended) return std::string();
    const std::scoped_lock encoding(engine_mutex_);
    if (stop.stop_requested() || generation != generation_) throw Abandoned();
    const Engine::AllSeries& all = engine_->series();
    auto next = last ? all.upper_bound(*last) : all.begin();
    for (; next != all.end() && piece.size() < kBytesPerPiece; ++next) {
      piece += CheckpointRecord(EncodeSeries(next->first, next->second));
      last = next->first;
    }
    ended = next == all.end();
    if (ended) piece += CheckpointRecord({});
    bytes += piece.size();
    return std::exchange(piece, {});
  });
  lock.lock();
  counters_.last_checkpoint = {bytes, stopwatch.Seconds()};
} catch (const Abandoned&) {
  // The last one stands.
} catch (const std::exception& error) {
  NoteStorageFailure();
  spdlog::error("rule {}: {}; a restart will have more history to read", config_->name, error.what());
}

void LiveRule::NoteStorageFailure() {
  const std::scoped_lock lock(shared_mutex_);
  ++storage_failures_;
}

}  // namespace foresail
