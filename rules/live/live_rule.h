#pragma once

#include <atomic>
#include <functional>
#include <mutex>

#include "engine/engine.h"
#include "rules/live/clock_watch.h"
#include "rules/live/counting_source.h"
#include "rules/live/goal_board.h"
#include "rules/live/history_loader.h"
#include "rules/live/rule_log.h"
#include "rules/live/snapshot.h"
#include "rules/live/storage.h"

namespace foresail {

class LiveRule;

// Where a rule's data comes from, and whom it replaces.
struct Lineage {
  std::string server;  // Any text that tells one source of data from another.
  Shard shard;
  std::shared_ptr<LiveRule> predecessor;  // Its work must be cancelled before ours begins.
  bool is_one_of_many = false;
};

// One rule, run against a source. It never sleeps, and no thread outlives a call: its caller says when to do what.
// Thread-safe.
class LiveRule {
 public:
  // `storage` may be null; it and `goals` must outlive the rule. It starts from the newest of its predecessor's models,
  // the stored ones and the rule's model file, and goes on from its predecessor's state or else from its checkpoint.
  LiveRule(RuleConfig config, std::shared_ptr<SeriesSource> source, Clock clock, Storage* storage, GoalBoard& goals,
           Lineage lineage = {});

  const RuleConfig& config() const { return *config_; }

  // Reads what is new, decides, and publishes. A failure is published too, not thrown. `missed` is how many
  // evaluations were skipped since the last.
  void Evaluate(const std::stop_token& stop = {}, int missed = 0);

  // Does a short piece of the work that an evaluation does not wait for: loading history, and the engine's slow work.
  // Evaluations go on meanwhile. Returns false once there is none that can be done before the next evaluation.
  // While `others_wait` for their first forecasts, it leaves the full warm-ups for later.
  bool CatchUp(const std::stop_token& stop = {}, bool others_wait = false);

  // Trains and stores the models if that is due, and returns whether it was. Evaluations go on meanwhile.
  bool TrainIfDue(const std::stop_token& stop = {});

  // Both write a checkpoint, if there is a storage and the history has been read. Evaluations go on meanwhile. A
  // failure is logged and counted.
  bool SaveIfDue(const std::stop_token& stop = {});
  void Save(const std::stop_token& stop = {});

  // For the same data.
  void ReplaceSource(std::shared_ptr<SeriesSource> source) { source_.Replace(std::move(source)); }

  // Neither waits for a read or a training.
  std::shared_ptr<const RuleSnapshot> snapshot() const;
  std::shared_ptr<const Trained> trained() const;

 private:
  struct Training {
    std::optional<TrainingJob> due;
    bool running = false;
    std::shared_ptr<const Trained> result;
    std::uint64_t count = 0;
    std::optional<double> last_seconds;
  };

  void ConsiderModels(std::string_view origin, const std::function<std::shared_ptr<const Trained>()>& load);
  void Begin();
  void Inherit(LiveRule& predecessor);
  void GoOnFrom(RuleState state);
  void NoteStorageFailure();
  void EvaluateAt(Timestamp now, const std::stop_token& stop);
  void Abstain(Timestamp now);
  std::unique_ptr<Engine> NewEngine() const;
  void StartAfresh();
  bool Work(const SlowWork& work, const std::stop_token& stop);
  bool LoadHistory(Timestamp now, const std::stop_token& stop);
  void ReadOpenStep(Timestamp now, const std::stop_token& stop);
  void Record(const Labels& labels, StepIndex first, std::span<const StepSample> samples);
  void ExchangeModels();
  void Publish(RuleSnapshot snapshot);
  std::string DescribeTraining() const;

  const std::shared_ptr<const RuleConfig> config_;
  ClockWatch clock_;
  Storage* const storage_;
  const Basis basis_;
  const bool is_one_of_many_;
  GoalBoard& goals_;

  CountingSource source_;
  RuleReader reader_;
  std::once_flag begun_;
  std::shared_ptr<LiveRule> predecessor_;  // Until it has begun.
  std::atomic<bool> evaluating_ = false;   // Slow work gives way.

  // Each mutex guards what follows it, and they are taken in this order.
  std::mutex save_mutex_;  // Held across the writing of a checkpoint.

  std::mutex history_mutex_;  // Held across reads of history.
  HistoryLoader loader_;
  bool history_in_step_ = false;  // The last slice was read, and reached the present.

  std::mutex engine_mutex_;  // Held across live reads.
  std::unique_ptr<Engine> engine_;
  RuleProgress progress_;
  std::uint64_t generation_ = 0;  // Rises when the engine loses its series, which spoils a checkpoint under way.
  RuleCounters counters_;
  std::string history_problem_;
  bool history_read_ = false;  // Written under both mutexes, so either will do to read it.
  bool source_answers_ = false;
  bool evaluation_owed_ = false;  // Catching up has changed what an evaluation would say.
  bool is_warming_up_ = false;    // Then the regular evaluations will do, until the last warm-up is over.
  RuleLog log_;

  mutable std::mutex shared_mutex_;  // Held only briefly.
  Training training_;
  std::uint64_t storage_failures_ = 0;
  Timestamp saved_;  // The last attempt.
  std::shared_ptr<const RuleSnapshot> snapshot_;
};

}  // namespace foresail
