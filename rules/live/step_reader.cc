#include "rules/live/step_reader.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <cmath>

#include "rules/live/join.h"

namespace foresail {
namespace {

using namespace std::chrono_literals;

constexpr Duration kTermsCountedFor = 24h;  // Any loss of terms before that is over.

// Of several matches there is no telling which is meant.
const GridSeries* OnlyMatch(std::span<const GridSeries* const> matches) {
  return matches.size() == 1 ? matches.front() : nullptr;
}

}  // namespace

StepReader::StepReader(const RuleConfig& rule, RuleReader& reader) : rule_(rule), reader_(reader) {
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
  if (load.empty()) return;
  const std::shared_ptr<const Lags> lags = reader_.lags();
  for (GridSeries& series : load) DropIncomplete(grid, now - lags->Of(series.labels).whole, series);
  const std::vector<std::string> match_on = MatchLabels(rule_);
  const TimeGrid last_instants{grid.At(instants_per_step_ - 1), step, end - first};
  Join replicas(is_recent ? ReadReplicas(last_instants, stop) : std::vector<GridSeries>{}, match_on,
                Join::Unlabelled::kOnlyItsMatch);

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
  for (const GridSeries& series : load) {
    const auto health_matches = health.Matches(series.labels);
    const GridSeries* current = OnlyMatch(replicas.Matches(series.labels));
    for (std::size_t i = 0; i < samples.size(); ++i) {
      samples[i] = {.load = MeanOfValid(InstantsOf(series, i), IsLoad),
                    .inputs = std::span(input_values).subspan(i * inputs.size(), inputs.size()),
                    .healthy = !never_healthy && WasHealthy(health_matches, first, i),
                    .instants = InstantsOf(series, i),
                    .terms = FewestTerms(series, i),
                    .replicas = current ? current->values[i] : kGap};
    }
    for (std::size_t input = 0; input < inputs.size(); ++input) {
      const GridSeries* match = OnlyMatch(inputs[input].Matches(series.labels));
      for (std::size_t i = 0; i < samples.size(); ++i) {
        input_values[i * inputs.size() + input] = match ? MeanOfValid(InstantsOf(*match, i), IsInput) : kGap;
      }
    }
    sink(series.labels, first, samples);
  }
}

// They only explain the past, so a query that has no answer there must not stop it being read.
std::vector<GridSeries> StepReader::ReadReplicas(const TimeGrid& grid, const std::stop_token& stop) try {
  const auto* expr = rule_.scale->current ? std::get_if<std::string>(&*rule_.scale->current) : nullptr;
  return expr ? reader_.Read(*expr, grid, stop) : std::vector<GridSeries>{};
} catch (const ReadError& error) {
  if (!error.query_at_fault()) throw;
  return {};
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
