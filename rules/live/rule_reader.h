#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <set>
#include <stop_token>

#include "engine/samples.h"
#include "remote_read/source.h"
#include "rules/config/config.h"
#include "rules/live/lag_meter.h"
#include "rules/live/service_times.h"
#include "rules/live/shard.h"

namespace foresail {

inline constexpr std::string_view kNoSeriesProblem =
    "expr matches no series; try it in Prometheus, and check its labels";

inline std::vector<std::string> MatchLabels(const RuleConfig& rule) {
  return rule.scale ? rule.scale->match_on : std::vector<std::string>{};
}

// Turns a rule's queries into samples for its engine. One thread may read steps while another reads live.
class RuleReader {
 public:
  using StepSink = std::function<void(const Labels&, StepIndex first, std::span<const StepSample>)>;

  // The rule and the source must outlive it. It gives only the shard's series.
  RuleReader(const RuleConfig& rule, SeriesSource& source, Shard shard = {});

  // Reads each series at the last instant for which all its samples have come.
  // Throws ReadError if the load cannot be read. A setting that cannot be read is its series' problem.
  std::vector<LiveSample> ReadLive(Timestamp now, const std::stop_token& stop);

  // Gives live samples their earlier load, to stand in for the history. Throws ReadError.
  void LookBack(Timestamp now, std::span<LiveSample> samples, const std::stop_token& stop);

  // Reads the steps [first, end), oldest calls first. Throws ReadError before anything reaches the sink.
  void ReadSteps(StepIndex first, StepIndex end, Timestamp now, const StepSink& sink, const std::stop_token& stop);

  // The load alone, sorted by labels. Throws ReadError.
  std::vector<GridSeries> ReadLoad(const TimeGrid& grid, const std::stop_token& stop, bool count_terms = false);

  // How many series the last live read found, with other shards'.
  std::size_t series_found() const { return series_found_; }

  // For the thread that made the last live read: why series are missing from it, and why it may be wrong.
  const std::vector<std::string>& slow_scrapes() const { return slow_scrapes_; }
  std::vector<std::string> Warnings() const;

  std::shared_ptr<const Lags> lags() const { return lag_meter_.lags(); }

  // The end of the steps that are whole at `now`: for some series, and for all.
  StepIndex WholeStepsAt(Timestamp now) const { return StepsUntil(now - lags()->Least().earliest); }
  StepIndex SettledStepsAt(Timestamp now) const { return StepsUntil(now - lags()->Greatest()); }

  // A step's value is the mean over this many evenly spaced instants.
  int instants_per_step() const { return instants_per_step_; }

 private:
  std::vector<GridSeries> Read(const std::string& expr, const TimeGrid& grid, const std::stop_token& stop);
  StepIndex StepsUntil(Timestamp time) const;
  std::vector<GridSeries> ReadAnyLoad(const TimeGrid& grid, Unwanted unwanted, bool count_terms,
                                      const std::stop_token& stop);
  std::vector<GridSeries> ReadInput(const Input& input, const TimeGrid& grid, const std::stop_token& stop);
  std::vector<GridSeries> ReadReplicas(const TimeGrid& grid, const std::stop_token& stop);
  void DropIncomplete(const TimeGrid& grid, Timestamp complete_until, GridSeries& load) const;
  void AttachWorkloads(Timestamp now, std::vector<LiveSample>& samples, const std::stop_token& stop);
  std::span<const double> InstantsOf(const GridSeries& series, std::size_t step) const;
  double FewestTerms(const GridSeries& load, std::size_t step) const;
  bool WasHealthy(std::span<const GridSeries* const> matches, StepIndex first, std::size_t step) const;
  void NoteHealthReports(const std::vector<GridSeries>& reports, StepIndex first);

  const RuleConfig& rule_;
  SeriesSource& source_;
  const Shard shard_;
  std::atomic<std::size_t> series_found_ = 0;
  std::mutex unwanted_mutex_;
  Unwanted unwanted_;  // As of the last live read.
  LagMeter lag_meter_;
  std::vector<std::string> slow_scrapes_;
  ServiceTimeEstimates service_times_;
  int instants_per_step_ = 4;
  std::optional<StepIndex> first_health_report_;
  std::set<std::string> inputs_warned_of_;
};

}  // namespace foresail
