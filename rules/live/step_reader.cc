#include "rules/live/step_reader.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <cmath>

#include "rules/live/pod_history.h"
#include "scaling/ceiling.h"

namespace foresail {
namespace {

using namespace std::chrono_literals;

constexpr Duration kTermsCountedFor = 24h;  // Any loss of terms before that is over.

// Of several matches there is no telling which is meant.
const GridSeries* OnlyMatch(std::span<const GridSeries* const> matches) {
  return matches.size() == 1 ? matches.front() : nullptr;
}

}  // namespace

StepReader::StepReader(const RuleConfig& rule, RuleReader& reader, Counts counts)
    : rule_(rule), reader_(reader), counts_(counts) {
  const Duration step = rule.engine.step;
  while (instants_per_step_ > 1 && (step % instants_per_step_ != 0s || step / instants_per_step_ < 1s)) {
    --instants_per_step_;
  }
}

StepIndex StepReader::StepsUntil(Timestamp time) const {
  return StepAt(time + rule_.engine.step / instants_per_step_, rule_.engine.step);
}

void StepReader::Read(StepIndex first, StepIndex end, Timestamp now, const Sink& sink, const std::stop_token& stop) {
  const Duration step = rule_.engine.step;
  const TimeGrid grid{StartOf(first, step), step / instants_per_step_, (end - first) * instants_per_step_};
  const bool is_recent = rule_.scale && grid.Last() > now - kTermsCountedFor;
  std::vector<GridSeries> load = reader_.ReadLoad(grid, stop, is_recent);
  pinned_from_.reset();
  if (load.empty()) return;
  const std::shared_ptr<const Lags> lags = reader_.lags();
  for (GridSeries& series : load) DropIncomplete(grid, now - lags->Of(series.labels).whole, series);
  const std::vector<std::string> match_on = MatchLabels(rule_);
  const TimeGrid last_instants{grid.At(instants_per_step_ - 1), step, end - first};
  const auto recent_counts = is_recent ? PodHistory::Counts::kReplicas : PodHistory::Counts::kNone;
  PodHistory pods(rule_, reader_, last_instants,
                  counts_ == Counts::kAll ? PodHistory::Counts::kReplicasAndReady : recent_counts, stop);

  std::vector<Join> inputs;
  inputs.reserve(rule_.inputs.size());
  for (const Input& input : rule_.inputs) {
    inputs.emplace_back(ReadInput(input, grid, stop), match_on, Join::Unlabelled::kEveryLoad);
  }
  const Setting* healthy = rule_.scale && rule_.scale->healthy ? &*rule_.scale->healthy : nullptr;
  const auto* health_expr = std::get_if<std::string>(healthy);
  const bool never_healthy = healthy && !health_expr && std::get<double>(*healthy) != 1;
  std::vector<GridSeries> reports = health_expr ? reader_.Read(*health_expr, grid, stop) : std::vector<GridSeries>{};
  NoteHealthReports(reports, first);
  Join health(std::move(reports), match_on, Join::Unlabelled::kEveryLoad);

  std::vector<StepSample> samples(end - first);
  std::vector<double> input_values(samples.size() * inputs.size());
  for (GridSeries& series : load) {
    const auto health_matches = health.Matches(series.labels);
    for (std::size_t i = 0; i < samples.size(); ++i) {
      samples[i] = {.load = MeanOfValid(InstantsOf(series, i), IsLoad),
                    .inputs = std::span(input_values).subspan(i * inputs.size(), inputs.size()),
                    .healthy = !never_healthy && WasHealthy(health_matches, first, i),
                    .instants = InstantsOf(series, i),
                    .terms = FewestTerms(series, i)};
    }
    pods.Describe(series.labels, samples);
    LiftPinned(first, series, samples);
    for (std::size_t input = 0; input < inputs.size(); ++input) {
      const GridSeries* match = OnlyMatch(inputs[input].Matches(series.labels));
      for (std::size_t i = 0; i < samples.size(); ++i) {
        input_values[i * inputs.size() + input] = match ? MeanOfValid(InstantsOf(*match, i), IsInput) : kGap;
      }
    }
    sink(series.labels, first, samples);
  }
}

void StepReader::LiftPinned(StepIndex first, GridSeries& load, std::span<StepSample> samples) {
  if (!rule_.scale || !rule_.scale->ceiling) return;
  std::vector<double> loads;
  std::vector<bool> pinned;
  for (const StepSample& sample : samples) {
    loads.push_back(sample.load);
    pinned.push_back(sample.pinned);
  }
  const std::vector<double> lifts = LiftsOf(loads, pinned, rule_.engine.step);
  for (std::size_t i = 0; i < load.values.size(); ++i) {
    if (IsLoad(load.values[i])) load.values[i] = std::max(load.values[i], lifts[i / instants_per_step_]);
  }
  for (std::size_t i = 0; i < samples.size(); ++i) samples[i].load = MeanOfValid(InstantsOf(load, i), IsLoad);

  // The last steps may not be whole yet.
  while (!loads.empty() && !IsLoad(loads.back())) loads.pop_back();
  auto open = std::ssize(loads);
  while (open > 0 && pinned[open - 1]) --open;
  if (open < std::ssize(loads)) pinned_from_ = std::min(first + open, pinned_from_.value_or(first + open));
}

// Half of a step will do until it is read again.
void StepReader::DropIncomplete(const TimeGrid& grid, Timestamp complete_until, GridSeries& load) const {
  if (complete_until >= grid.Last()) return;
  std::int64_t kept = complete_until < grid.start ? 0 : (complete_until - grid.start) / grid.step + 1;
  if (const std::int64_t part = kept % instants_per_step_; 2 * part < instants_per_step_) kept -= part;
  std::fill(load.values.begin() + kept, load.values.end(), kGap);
}

double StepReader::FewestTerms(const GridSeries& load, std::size_t step) const {
  double fewest = kGap;
  for (std::size_t i = step * instants_per_step_; i < std::min((step + 1) * instants_per_step_, load.terms.size());
       ++i) {
    if (IsLoad(load.values[i])) fewest = std::fmin(fewest, load.terms[i]);
  }
  return fewest;
}

std::span<const double> StepReader::InstantsOf(const GridSeries& series, std::size_t step) const {
  return std::span(series.values).subspan(step * instants_per_step_, instants_per_step_);
}

void StepReader::NoteHealthReports(const std::vector<GridSeries>& reports, StepIndex first) {
  for (const GridSeries& report : reports) {
    const auto known =
        std::find_if(report.values.begin(), report.values.end(), [](double v) { return !std::isnan(v); });
    const StepIndex step = first + (known - report.values.begin()) / instants_per_step_;
    first_health_report_ = std::min(step, first_health_report_.value_or(step));
  }
}

// Silence is ill health, as from `up == 1`. But history from before the health signal existed is believed.
bool StepReader::WasHealthy(std::span<const GridSeries* const> matches, StepIndex first, std::size_t step) const {
  if (!first_health_report_ || first + static_cast<StepIndex>(step) < *first_health_report_) return true;
  int well = 0;
  for (const GridSeries* match : matches) {
    for (const double value : InstantsOf(*match, step)) {
      if (value != 1 && !std::isnan(value)) return false;
      well += value == 1 ? 1 : 0;
    }
  }
  return well >= instants_per_step_;
}

// An input only refines the forecast, so one that has no answer must not stop it.
std::vector<GridSeries> StepReader::ReadInput(const Input& input, const TimeGrid& grid, const std::stop_token& stop) {
  try {
    return reader_.Read(input.expr, grid, stop);
  } catch (const ReadError& error) {
    if (!error.query_at_fault()) throw;
    if (inputs_warned_of_.insert(input.name).second) {
      spdlog::warn("rule {}: input {} is a gap wherever this happens: {}", rule_.name, input.name, error.what());
    }
    return {};
  }
}

}  // namespace foresail
