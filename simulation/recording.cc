#include "simulation/recording.h"

#include <fmt/format.h>

#include <cmath>

#include "series/error.h"

namespace foresail {

Recording Recording::FromTrace(const Trace& trace, Duration step) {
  const Timestamp first = trace.samples.front().time;
  const Timestamp last = trace.samples.back().time;
  if (last - first > kMostSteps * step) {
    throw InputError(
        fmt::format("it runs from {} to {}, which is over {} steps of {}; lengthen --step, or look for a stray date",
                    FormatTime(first), FormatTime(last), kMostSteps, FormatDuration(step)));
  }
  Recording recording;
  for (auto sample = trace.samples.begin(); sample != trace.samples.end();) {
    const StepIndex index = StepAt(sample->time, step);
    std::vector<double> values;
    for (; sample != trace.samples.end() && StepAt(sample->time, step) == index; ++sample)
      values.push_back(sample->value);
    recording.Record({}, index, std::array{StepSample{.load = MeanOfValid(values, IsLoad)}});
  }
  for (const auto& [time, load] : trace.samples) recording.RecordInstant({}, time, load);
  return recording;
}

void Recording::Record(const Labels& labels, StepIndex first, std::span<const StepSample> samples) {
  for (StepIndex step = first; step < first + std::ssize(samples); ++step) {
    const StepSample& sample = samples[step - first];
    if (!IsLoad(sample.load)) continue;
    Series& series = series_.try_emplace(labels, Series{.first = step}).first->second;
    series.steps.resize(step - series.first);
    series.inputs.resize(series.steps.size() * sample.inputs.size(), kGap);
    series.steps.push_back({sample.load, sample.healthy, sample.pinned, static_cast<float>(sample.replicas),
                            static_cast<float>(sample.ready), static_cast<float>(sample.signal),
                            static_cast<float>(sample.max), static_cast<float>(sample.ceiling)});
    series.inputs.insert(series.inputs.end(), sample.inputs.begin(), sample.inputs.end());
    begin_ = std::min(begin_, step);
    end_ = std::max(end_, step + 1);
  }
}

void Recording::Play(StepIndex first, StepIndex end, Engine& engine) const {
  std::vector<StepSample> samples;
  for (const auto& [labels, series] : series_) {
    const std::size_t inputs = series.inputs.size() / series.steps.size();
    const StepIndex from = std::max(first, series.first);
    samples.clear();
    for (std::int64_t i = from - series.first; i < std::min(end - series.first, std::ssize(series.steps)); ++i) {
      const Step& step = series.steps[i];
      samples.push_back({.load = step.load,
                         .inputs = std::span(series.inputs).subspan(i * inputs, inputs),
                         .healthy = step.healthy,
                         .ready = step.ready,
                         .signal = step.signal,
                         .max = step.max,
                         .ceiling = step.ceiling,
                         .pinned = step.pinned});
    }
    if (!samples.empty()) engine.Record(labels, from, samples);
  }
  engine.CompleteHistory(end);
}

Recording::Step Recording::At(const Labels& labels, StepIndex step) const {
  const Series& series = series_.at(labels);
  return step >= series.first && step < series.first + std::ssize(series.steps) ? series.steps[step - series.first]
                                                                                : Step{};
}

void Recording::RecordInstant(const Labels& labels, Timestamp time, double load) {
  if (IsLoad(load)) series_.at(labels).instants.push_back({time, load});
}

void Recording::RecordInstants(const Labels& labels, Timestamp start, Duration step,
                               std::span<const StepSample> samples) {
  for (const StepSample& sample : samples) {
    for (std::int64_t i = 0; i < std::ssize(sample.instants); ++i)
      RecordInstant(labels, start + step * i / std::ssize(sample.instants), sample.instants[i]);
    start += step;
  }
}

double Recording::HeldLoad(const Labels& labels, Timestamp time) const {
  const std::vector<Trace::Sample>& instants = series_.at(labels).instants;
  const auto later = std::partition_point(instants.begin(), instants.end(),
                                          [&](const Trace::Sample& sample) { return sample.time <= time; });
  return later == instants.begin() ? 0 : std::prev(later)->value;
}

std::vector<StepIndex> Recording::KnownSteps() const {
  std::vector<StepIndex> steps;
  for (StepIndex step = begin_; step < end_; ++step) {
    const auto knows = [&](const auto& entry) { return IsLoad(Load(entry.first, step)); };
    if (std::any_of(series_.begin(), series_.end(), knows)) steps.push_back(step);
  }
  return steps;
}

StepIndex Recording::FirstTestStep(const EngineSettings& settings, std::optional<Timestamp> test_from) const {
  const Duration step = settings.step;
  const std::vector<StepIndex> known = KnownSteps();
  const StepIndex start = test_from ? StepsIn(test_from->time_since_epoch(), step) : known[known.size() * 4 / 5];
  const StepIndex earliest = begin_ + settings.StepsToForecast();
  const StepIndex latest = end_ - 2;
  if (start >= earliest && start <= latest) return start;
  const auto time = [&](StepIndex index) { return FormatTime(StartOf(index, step)); };
  if (test_from && earliest <= latest) {
    throw InputError(fmt::format("--test-from {} leaves too little before or after it; choose a time from {} to {}",
                                 FormatTime(*test_from), time(earliest), time(latest)));
  }
  throw InputError(fmt::format(
      "the history, from {} to {}, is too short: a forecast needs {} before the part that is scored, by default "
      "the last fifth; give more, a later --test-from, or a shorter --step",
      time(begin_), time(end_), FormatDuration(settings.StepsToForecast() * step)));
}

std::vector<Labels> Recording::labels() const {
  std::vector<Labels> all;
  for (const auto& [labels, series] : series_) all.push_back(labels);
  return all;
}

}  // namespace foresail
