#include "rules/live/rule_reader.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <cmath>

#include "promql/load.h"
#include "rules/live/join.h"
#include "rules/live/workload_resolver.h"

namespace foresail {
namespace {

using namespace std::chrono_literals;

constexpr std::int64_t kMostLiveInstants = 24;
constexpr Duration kTermsCountedFor = 24h;  // Any loss of terms before that is over.
constexpr Duration kClockErrorWorthTelling = 5s;

// Instants from which each series can take one that is at most a little before its own.
TimeGrid GridOver(Timestamp first, Timestamp last) {
  const Duration step = std::max<Duration>(1s, (last - first) / kMostLiveInstants);
  const std::int64_t before_last = StepsIn(last - first, step);
  return {last - before_last * step, step, before_last + 1};
}

std::size_t IndexBy(const TimeGrid& grid, Timestamp time) {
  return std::clamp<std::int64_t>((time - grid.start) / grid.step, 0, grid.count - 1);
}

// Of several matches there is no telling which is meant.
const GridSeries* OnlyMatch(std::span<const GridSeries* const> matches) {
  return matches.size() == 1 ? matches.front() : nullptr;
}

}  // namespace

RuleReader::RuleReader(const RuleConfig& rule, SeriesSource& source, Shard shard)
    : rule_(rule), source_(source), shard_(shard), lag_meter_(rule, source), service_times_(rule) {
  const Duration step = rule.engine.step;
  while (instants_per_step_ > 1 && (step % instants_per_step_ != 0s || step / instants_per_step_ < 1s)) {
    --instants_per_step_;
  }
}

StepIndex RuleReader::StepsUntil(Timestamp time) const {
  return StepAt(time + rule_.engine.step / instants_per_step_, rule_.engine.step);
}

std::vector<GridSeries> RuleReader::Read(const std::string& expr, const TimeGrid& grid, const std::stop_token& stop) {
  return source_.Read({expr, grid, JoinedSeriesLimit(rule_)}, stop);
}

std::vector<GridSeries> RuleReader::ReadLoad(const TimeGrid& grid, const std::stop_token& stop, bool count_terms) {
  Unwanted unwanted;
  // For the latest steps alone, matching the long list would cost the server more than sending every series.
  if (grid.At(grid.count) - grid.At(0) > 3 * std::max<Duration>(rule_.engine.step, 1min)) {
    const std::scoped_lock lock(unwanted_mutex_);
    unwanted = unwanted_;
  }
  std::vector<GridSeries> load = ReadAnyLoad(grid, std::move(unwanted), count_terms, stop);
  std::erase_if(load, [&](const GridSeries& series) { return !shard_.Owns(rule_, series.labels); });
  return load;
}

std::vector<GridSeries> RuleReader::ReadAnyLoad(const TimeGrid& grid, Unwanted unwanted, bool count_terms,
                                                const std::stop_token& stop) {
  std::vector<GridSeries> load =
      source_.Read({rule_.expr, grid, rule_.engine.max_series, std::move(unwanted), count_terms}, stop);
  for (GridSeries& series : load) series.labels.Set(kMetricNameLabel, "");
  const auto by_labels = [](const GridSeries& a, const GridSeries& b) { return a.labels < b.labels; };
  if (!std::is_sorted(load.begin(), load.end(), by_labels)) std::sort(load.begin(), load.end(), by_labels);
  const auto twin =
      std::adjacent_find(load.begin(), load.end(), [](const auto& a, const auto& b) { return a.labels == b.labels; });
  if (twin != load.end()) {
    throw ReadError(ReadError::Kind::kRejected,
                    fmt::format("expr returns several metrics with the labels {}; add them up with sum by (...)",
                                twin->labels.ToString()),
                    true);
  }
  return load;
}

// An input only refines the forecast, so one that has no answer must not stop it.
std::vector<GridSeries> RuleReader::ReadInput(const Input& input, const TimeGrid& grid, const std::stop_token& stop) {
  try {
    return Read(input.expr, grid, stop);
  } catch (const ReadError& error) {
    if (!error.query_at_fault()) throw;
    if (inputs_warned_of_.insert(input.name).second) {
      spdlog::warn("rule {}: input {} is a gap wherever this happens: {}", rule_.name, input.name, error.what());
    }
    return {};
  }
}

std::vector<LiveSample> RuleReader::ReadLive(Timestamp now, const std::stop_token& stop) {
  slow_scrapes_.clear();
  lag_meter_.Measure(now, stop);
  const std::shared_ptr<const Lags> lags = lag_meter_.lags();
  const TimeGrid grid =
      lags->ReadsLow() ? GridOver(now - lags->Greatest(), now - lags->Least().earliest) : GridOver(now, now);
  // The live read is of every shard's series, as that is how a shard learns of new ones.
  std::vector<GridSeries> load = ReadAnyLoad(grid, {}, rule_.scale.has_value(), stop);
  series_found_ = load.size();
  slow_scrapes_ = lags->SlowScrapes(load);
  if (shard_.total > 1) {
    const std::scoped_lock lock(unwanted_mutex_);
    unwanted_ = shard_.OthersAmong(rule_, load);
  }
  std::vector<LiveSample> samples;
  samples.reserve(load.size() / shard_.total);
  for (GridSeries& series : load) {
    if (!shard_.Owns(rule_, series.labels)) continue;
    const Lag lag = lags->Of(series.labels);
    const std::size_t whole = IndexBy(grid, now - lag.whole);
    // The terms that are on time may already show more than all of them did.
    const double value = std::fmax(series.values[whole], series.values[IndexBy(grid, now - lag.earliest)]);
    if (std::isnan(value)) continue;
    samples.push_back({.labels = std::move(series.labels),
                       .load = value,
                       .lag = lag.whole,
                       .stalled = lag.stalled,
                       .terms = series.terms.empty() ? kGap : series.terms[whole]});
  }
  if (rule_.scale && !samples.empty()) AttachWorkloads(now, samples, stop);
  return samples;
}

void RuleReader::LookBack(Timestamp now, std::span<LiveSample> samples, const std::stop_token& stop) {
  const std::vector<GridSeries> loads = ReadLoad({now - lags()->Greatest() - rule_.engine.confirm_after, 1s, 1}, stop);
  for (LiveSample& sample : samples) {
    const auto same = std::partition_point(loads.begin(), loads.end(),
                                           [&](const GridSeries& load) { return load.labels < sample.labels; });
    if (same != loads.end() && same->labels == sample.labels) sample.earlier_load = same->values.front();
  }
}

std::vector<std::string> RuleReader::Warnings() const {
  std::vector<std::string> warnings;
  if (!lag_meter_.problem().empty()) warnings.push_back(lag_meter_.problem());
  if (const Duration behind = source_.ClockBehind(); std::chrono::abs(behind) > kClockErrorWorthTelling) {
    warnings.push_back(fmt::format("Foresail's clock is over {} {} the server's; check NTP on both",
                                   FormatDuration(kClockErrorWorthTelling), behind > 0s ? "behind" : "ahead of"));
  }
  return warnings;
}

void RuleReader::AttachWorkloads(Timestamp now, std::vector<LiveSample>& samples, const std::stop_token& stop) {
  if (rule_.scale->slo && std::holds_alternative<QuietLatency>(rule_.scale->slo->service_time)) {
    service_times_.Refresh(now, [&](const std::string& expr, const TimeGrid& grid) { return Read(expr, grid, stop); });
  }
  WorkloadResolver resolver(*rule_.scale, service_times_, [&](const std::string& expr) {
    // A rate in a setting is likely to be as late as the load's.
    const Duration lag = lags()->Greatest();
    return Read(expr, {lag > 0s && RateWindowOf(expr) ? now - lag : now, 1s, 1}, stop);
  });
  for (LiveSample& sample : samples) resolver.Resolve(sample);
}

void RuleReader::ReadSteps(StepIndex first, StepIndex end, Timestamp now, const StepSink& sink,
                           const std::stop_token& stop) {
  const Duration step = rule_.engine.step;
  const TimeGrid grid{StartOf(first, step), step / instants_per_step_, (end - first) * instants_per_step_};
  const bool is_recent = rule_.scale && grid.Last() > now - kTermsCountedFor;
  std::vector<GridSeries> load = ReadLoad(grid, stop, is_recent);
  if (load.empty()) return;
  const std::shared_ptr<const Lags> lags = lag_meter_.lags();
  for (GridSeries& series : load) DropIncomplete(grid, now - lags->Of(series.labels).whole, series);
  Join replicas(is_recent ? ReadReplicas(grid, stop) : std::vector<GridSeries>{}, MatchLabels(rule_),
                Join::Unlabelled::kOnlyItsMatch);

  const std::vector<std::string> match_on = MatchLabels(rule_);
  std::vector<Join> inputs;
  inputs.reserve(rule_.inputs.size());
  for (const Input& input : rule_.inputs) {
    inputs.emplace_back(ReadInput(input, grid, stop), match_on, Join::Unlabelled::kEveryLoad);
  }
  const Setting* healthy = rule_.scale && rule_.scale->healthy ? &*rule_.scale->healthy : nullptr;
  const auto* health_expr = std::get_if<std::string>(healthy);
  const bool never_healthy = healthy && !health_expr && std::get<double>(*healthy) != 1;
  std::vector<GridSeries> reports = health_expr ? Read(*health_expr, grid, stop) : std::vector<GridSeries>{};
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
                    .replicas = current ? InstantsOf(*current, i).back() : kGap};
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
std::vector<GridSeries> RuleReader::ReadReplicas(const TimeGrid& grid, const std::stop_token& stop) try {
  const auto* expr = rule_.scale->current ? std::get_if<std::string>(&*rule_.scale->current) : nullptr;
  return expr ? Read(*expr, grid, stop) : std::vector<GridSeries>{};
} catch (const ReadError& error) {
  if (!error.query_at_fault()) throw;
  return {};
}

// Half of a step will do until it is read again.
void RuleReader::DropIncomplete(const TimeGrid& grid, Timestamp complete_until, GridSeries& load) const {
  if (complete_until >= grid.Last()) return;
  std::int64_t kept = complete_until < grid.start ? 0 : (complete_until - grid.start) / grid.step + 1;
  if (const std::int64_t part = kept % instants_per_step_; 2 * part < instants_per_step_) kept -= part;
  std::fill(load.values.begin() + kept, load.values.end(), kGap);
}

double RuleReader::FewestTerms(const GridSeries& load, std::size_t step) const {
  double fewest = kGap;
  for (std::size_t i = step * instants_per_step_; i < std::min((step + 1) * instants_per_step_, load.terms.size());
       ++i) {
    if (IsLoad(load.values[i])) fewest = std::fmin(fewest, load.terms[i]);
  }
  return fewest;
}

std::span<const double> RuleReader::InstantsOf(const GridSeries& series, std::size_t step) const {
  return std::span(series.values).subspan(step * instants_per_step_, instants_per_step_);
}

void RuleReader::NoteHealthReports(const std::vector<GridSeries>& reports, StepIndex first) {
  for (const GridSeries& report : reports) {
    const auto known =
        std::find_if(report.values.begin(), report.values.end(), [](double v) { return !std::isnan(v); });
    const StepIndex step = first + (known - report.values.begin()) / instants_per_step_;
    first_health_report_ = std::min(step, first_health_report_.value_or(step));
  }
}

// Silence is ill health, as from `up == 1`. But history from before the health signal existed is believed.
bool RuleReader::WasHealthy(std::span<const GridSeries* const> matches, StepIndex first, std::size_t step) const {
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

}  // namespace foresail
