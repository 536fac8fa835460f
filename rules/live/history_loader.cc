#include "rules/live/history_loader.h"

#include <spdlog/spdlog.h>

#include "scaling/ceiling.h"

namespace foresail {
namespace {

constexpr std::int64_t kInstantsPerSlice = 10'000;
constexpr std::int64_t kValuesPerSlice = 4'000'000;
// The server finds every series anew for each slice, and sends whole chunks of two hours, so a slice of fewer instants
// wastes its time. That is worth more memory, up to a point.
constexpr std::int64_t kInstantsWorthMemory = 1200;
constexpr std::int64_t kMostValuesPerSlice = 16'000'000;

// Beyond the lag that was measured, a few samples may be later still.
constexpr Duration kUnsettled = std::chrono::minutes(1);
constexpr Duration kLongestReread = kLongestLift;  // The clock may have jumped by years.

}  // namespace

HistoryLoader::HistoryLoader(const RuleConfig& rule, RuleReader& reader, StepReader::Sink sink,
                             StepReader::Counts counts)
    : rule_(rule), reader_(rule, reader, counts), sink_(std::move(sink)) {}

StepIndex HistoryLoader::NextStep(Timestamp now) const {
  return std::max(next_, reader_.WholeStepsAt(now) - StepsIn(rule_.engine.history, rule_.engine.step));
}

double HistoryLoader::ShareLoaded(Timestamp now) const {
  return 1 - Seconds((reader_.WholeStepsAt(now) - NextStep(now)) * rule_.engine.step) / Seconds(rule_.engine.history);
}

std::int64_t HistoryLoader::LongestSlice(std::size_t series) const {
  const auto columns = static_cast<std::int64_t>(series + 1) * (1 + rule_.engine.inputs);
  const std::int64_t wanted = std::clamp(kValuesPerSlice / columns, kInstantsWorthMemory, kInstantsPerSlice);
  return std::max<std::int64_t>(1, std::min(wanted, kMostValuesPerSlice / columns) / reader_.instants_per_step());
}

void HistoryLoader::Seek(const HistoryPosition& position) {
  next_ = position.next;
  reread_from_ = position.reread_from;
  reader_.set_first_health_report(position.first_health_report);
}

void HistoryLoader::LoadSlice(Timestamp now, std::size_t series, const std::stop_token& stop) {
  const Duration step = rule_.engine.step;
  const std::int64_t longest = LongestSlice(series);
  const StepIndex first = NextStep(now);
  const StepIndex end = std::min(reader_.WholeStepsAt(now), first + slice_.value_or(longest));
  const StepIndex settled = reader_.SettledStepsAt(now) - StepsIn(kUnsettled, step);
  const StepIndex from = std::clamp(reread_from_.value_or(first), first - StepsIn(kLongestReread, step), first);
  try {
    reader_.Read(from, end, now, sink_, stop);
    shortest_slice_ = 1;
    // Growing back slowly keeps a server that cannot bear long slices from failing every other read.
    if (slice_) slice_ = *slice_ + (*slice_ + 3) / 4;
    if (slice_ >= longest) slice_.reset();
    next_ = end;
    reread_from_ =
        IsBehind(now) ? std::nullopt : std::optional(std::min(settled, reader_.pinned_from().value_or(settled)));
  } catch (const ReadError& error) {
    reread_from_.reset();
    if (end - first > shortest_slice_) {
      slice_ = std::max(shortest_slice_, (end - first) / 2);
    } else if (error.query_at_fault()) {
      spdlog::warn("rule {}: its history has a gap from {} to {}: {}", rule_.name, FormatTime(StartOf(first, step)),
                   FormatTime(StartOf(end, step)), error.what());
      next_ = end;
      slice_ = shortest_slice_ = std::min(2 * shortest_slice_, longest);
    }
    if (!error.query_at_fault()) throw;
  }
}

}  // namespace foresail
