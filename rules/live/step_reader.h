#pragma once

#include <functional>
#include <set>

#include "rules/live/rule_reader.h"

namespace foresail {

// Turns a stretch of a rule's past into steps for its engine.
class StepReader {
 public:
  using Sink = std::function<void(const Labels&, StepIndex first, std::span<const StepSample>)>;

  // Scaling needs only the recent counts of replicas.
  enum class Counts { kRecent, kAll };

  // The rule and the reader must outlive it.
  StepReader(const RuleConfig& rule, RuleReader& reader, Counts counts);

  // Reads the steps [first, end), oldest calls first. Throws ReadError before anything reaches the sink.
  void Read(StepIndex first, StepIndex end, Timestamp now, const Sink& sink, const std::stop_token& stop);

  // Where the last read ended with a load at its ceiling, the first step that a later load may yet lift.
  std::optional<StepIndex> pinned_from() const { return pinned_from_; }

  std::optional<StepIndex> first_health_report() const { return first_health_report_; }
  void set_first_health_report(std::optional<StepIndex> step) { first_health_report_ = step; }

  // The end of the steps that are whole at `now`: for some series, and for all.
  StepIndex WholeStepsAt(Timestamp now) const { return StepsUntil(now - reader_.lags()->Least().earliest); }
  StepIndex SettledStepsAt(Timestamp now) const { return StepsUntil(now - reader_.lags()->Greatest()); }

  // A step's value is the mean over this many evenly spaced instants.
  int instants_per_step() const { return instants_per_step_; }

 private:
  StepIndex StepsUntil(Timestamp time) const;
  std::vector<GridSeries> ReadInput(const Input& input, const TimeGrid& grid, const std::stop_token& stop);
  void LiftPinned(StepIndex first, GridSeries& load, std::span<StepSample> samples);
  void DropIncomplete(const TimeGrid& grid, Timestamp complete_until, GridSeries& load) const;
  std::span<const double> InstantsOf(const GridSeries& series, std::size_t step) const;
  double FewestTerms(const GridSeries& load, std::size_t step) const;
  bool WasHealthy(std::span<const GridSeries* const> matches, StepIndex first, std::size_t step) const;
  void NoteHealthReports(const std::vector<GridSeries>& reports, StepIndex first);

  const RuleConfig& rule_;
  RuleReader& reader_;
  Counts counts_;
  int instants_per_step_ = 4;
  std::optional<StepIndex> pinned_from_;
  std::optional<StepIndex> first_health_report_;
  std::set<std::string> inputs_warned_of_;
};

}  // namespace foresail
