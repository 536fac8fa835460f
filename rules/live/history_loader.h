#pragma once

#include "rules/live/step_reader.h"

namespace foresail {

// How far a rule's history has been read.
struct HistoryPosition {
  StepIndex next = std::numeric_limits<StepIndex>::min();
  std::optional<StepIndex> reread_from;  // Later samples may have changed the steps from here on.
  std::optional<StepIndex> first_health_report;

  void Persist(auto& archive) { archive(next, reread_from, first_health_report); }
};

// Reads a rule's history into a sink: all of it once, a slice at a time, and after that only what is new.
class HistoryLoader {
 public:
  // The rule and the reader must outlive it.
  HistoryLoader(const RuleConfig& rule, RuleReader& reader, StepReader::Sink sink,
                StepReader::Counts counts = StepReader::Counts::kRecent);

  StepIndex WholeStepsAt(Timestamp now) const { return reader_.WholeStepsAt(now); }
  bool IsBehind(Timestamp now) const { return NextStep(now) < reader_.WholeStepsAt(now); }
  double ShareLoaded(Timestamp now) const;

  // The more series there are, the shorter the slice. One that fails is halved for the next call, and steps that the
  // server will never answer for are left as gaps. Throws ReadError for any other failure.
  void LoadSlice(Timestamp now, std::size_t series, const std::stop_token& stop);

  HistoryPosition position() const { return {next_, reread_from_, reader_.first_health_report()}; }
  void Seek(const HistoryPosition& position);

 private:
  StepIndex NextStep(Timestamp now) const;
  std::int64_t LongestSlice(std::size_t series) const;

  const RuleConfig& rule_;
  StepReader reader_;
  StepReader::Sink sink_;
  StepIndex next_ = std::numeric_limits<StepIndex>::min();
  std::optional<std::int64_t> slice_;  // In steps, while it is shorter than the longest.
  std::int64_t shortest_slice_ = 1;    // Doubles with each gap in a row, to get past a long stretch of them.
  std::optional<StepIndex> reread_from_;
};

}  // namespace foresail
