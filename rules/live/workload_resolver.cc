#include "rules/live/workload_resolver.h"

#include <fmt/format.h>

#include <cmath>

#include "remote_read/source.h"
#include "series/error.h"

namespace foresail {
namespace {

struct ReadingKey {
  const char* name;
  std::optional<std::string> SloSettings::*expr;
  std::optional<double> Readings::*value;
};
constexpr std::array<ReadingKey, 4> kReadingKeys{
    {{"ready", &SloSettings::ready, &Readings::ready},
     {"busy", &SloSettings::busy, &Readings::busy},
     {"queue_length", &SloSettings::queue_length, &Readings::queue_length},
     {"observed_latency", &SloSettings::observed_latency, &Readings::latency}}};

}  // namespace

WorkloadResolver::WorkloadResolver(const WorkloadSettings& settings, const Lookup& lookup) : settings_(settings) {
  LookUp("target", settings.target, lookup);
  LookUp("capacity", settings.capacity, lookup);
  LookUp("min", settings.min, lookup);
  LookUp("max", settings.max, lookup);
  LookUp("current", settings.current, lookup);
  LookUp("healthy", settings.healthy, lookup);
  if (const auto* expr = settings.ceiling ? std::get_if<std::string>(&*settings.ceiling) : nullptr)
    LookUpReading("ceiling", *expr, lookup);
  if (settings.Ready() && (settings.ceiling || settings.goal || settings.slo || !settings.Divisor()))
    LookUpReading("ready", *settings.Ready(), lookup);
  if (settings.goal) LookUpReading("goal", *settings.goal, lookup);
  if (settings.startup) LookUpReading("startup", *settings.startup, lookup);
  if (!settings.slo) return;
  if (const auto* time = std::get_if<Setting>(&settings.slo->service_time)) LookUp("service_time", *time, lookup);
  for (const ReadingKey& key : kReadingKeys) {
    if (const std::optional<std::string>& expr = *settings.slo.*key.expr) LookUpReading(key.name, *expr, lookup);
  }
}

void WorkloadResolver::LookUpReading(const std::string& key, const std::string& expr, const Lookup& lookup) try {
  if (!read_failure_.empty() || joins_.contains(key)) return;
  const auto unlabelled =
      key == "ceiling" || key == "startup" ? Join::Unlabelled::kEveryLoad : Join::Unlabelled::kOnlyItsMatch;
  joins_.try_emplace(key, lookup(expr), settings_.match_on, unlabelled);
} catch (const ReadError& error) {
  failed_readings_.push_back(fmt::format("{} could not be read: {}", key, error.what()));
}

void WorkloadResolver::LookUp(const std::string& key, const std::optional<Setting>& setting, const Lookup& lookup) {
  const auto* expr = setting ? std::get_if<std::string>(&*setting) : nullptr;
  if (!expr || !read_failure_.empty()) return;
  // One target can suit every workload, but one count cannot be every workload's.
  const auto unlabelled = key == "current" ? Join::Unlabelled::kOnlyItsMatch : Join::Unlabelled::kEveryLoad;
  try {
    joins_.try_emplace(key, lookup(*expr), settings_.match_on, unlabelled);
  } catch (const ReadError& error) {
    read_failure_ = fmt::format("{} could not be read: {}", key, error.what());
  }
}

void WorkloadResolver::Resolve(LiveSample& sample) {
  sample.problem = read_failure_;
  sample.read_failed = !read_failure_.empty();
  if (sample.read_failed) return;
  try {
    sample.workload = WorkloadOf(sample.labels);
    sample.unmatched = failed_readings_;
    sample.notes.clear();
    const bool needs_readings = settings_.slo || settings_.goal || !settings_.Divisor();
    sample.workload->readings = ReadingsOf(sample.labels, needs_readings ? sample.unmatched : sample.notes);
    sample.workload->readings.signal = SignalOf(sample);
    sample.workload->startup = StartupOf(sample);
    sample.workload->ceiling = CeilingOf(sample);
  } catch (const InputError& error) {
    sample.problem = error.what();
  }
}

Workload WorkloadResolver::WorkloadOf(const Labels& load) {
  Workload workload;
  if (settings_.capacity) workload.capacity = LoadOf("capacity", *settings_.capacity, load);
  if (settings_.slo) workload.slo = SloOf(load);
  // One that is yet to be learnt is 0.
  workload.target = settings_.target ? LoadOf("target", *settings_.target, load) : workload.capacity.value_or(0);
  if (settings_.slo && !settings_.Signal()) workload.target = workload.slo->service.Saturation();
  if (settings_.capacity && std::holds_alternative<std::string>(*settings_.capacity) &&
      workload.capacity < workload.target) {
    throw InputError(
        fmt::format("capacity {} is below target {}; correct one of them", *workload.capacity, workload.target));
  }
  if (settings_.min) workload.min = CountOf("min", *settings_.min, load, 0);
  if (settings_.max) workload.max = CountOf("max", *settings_.max, load, 1);
  if (workload.min > workload.max) {
    throw InputError(fmt::format("min {} is above max {}; correct one of them", workload.min, workload.max));
  }
  if (settings_.current) workload.current = CountOf("current", *settings_.current, load, 0);
  if (settings_.healthy) workload.healthy = ValueOf("healthy", *settings_.healthy, load) == 1;
  return workload;
}

double WorkloadResolver::LoadOf(const std::string& key, const Setting& setting, const Labels& load) {
  const double value = ValueOf(key, setting, load);
  if (IsLoad(value) && value > 0) return value;
  throw InputError(fmt::format("{} is {}; make its query give a number above 0", key, value));
}

Slo WorkloadResolver::SloOf(const Labels& load) {
  Slo slo = settings_.slo->goal;
  const auto* setting = std::get_if<Setting>(&settings_.slo->service_time);
  if (setting) slo.service.time = ValueOf("service_time", *setting, load);
  if (IsLatency(slo.service.time)) return slo;
  throw InputError(fmt::format("service_time is {}; make its query give seconds, above 0", slo.service.time));
}

// The twin does without any that is missing.
Readings WorkloadResolver::ReadingsOf(const Labels& load, std::vector<std::string>& unmatched) {
  Readings readings;
  for (const ReadingKey& key : kReadingKeys) readings.*key.value = ReadingOf(key.name, load, unmatched);
  return readings;
}

std::optional<double> WorkloadResolver::SignalOf(LiveSample& sample) {
  const auto join = joins_.find("goal");
  if (join == joins_.end()) return std::nullopt;
  const auto matches = join->second.Matches(sample.labels);
  if (const double signal = matches.size() == 1 ? AsSignal(matches.front()->values.front()) : kGap; !std::isnan(signal))
    return signal;
  // With no requests, a latency or a ratio has no value.
  if (sample.load == 0) return std::nullopt;
  sample.unmatched.push_back(matches.size() > 1 ? "goal " + join->second.DescribeMismatch(sample.labels)
                                                : "goal has no value; check its labels against match_on, and that it "
                                                  "is not NaN. For a ratio of errors that may have no "
                                                  "series, add `or 0 * (...)` with the load in the brackets");
  return std::nullopt;
}

std::optional<Duration> WorkloadResolver::StartupOf(LiveSample& sample) {
  const std::optional<double> seconds = ReadingOf("startup", sample.labels, sample.unmatched);
  if (!seconds) return std::nullopt;
  return std::chrono::seconds(std::lround(std::min(*seconds, Seconds(std::chrono::days(1)))));
}

std::optional<double> WorkloadResolver::ReadingOf(const std::string& key, const Labels& load,
                                                  std::vector<std::string>& unmatched) {
  const auto join = joins_.find(key);
  if (join == joins_.end()) return std::nullopt;
  const auto matches = join->second.Matches(load);
  if (matches.size() != 1) {
    unmatched.push_back(fmt::format("{} {}", key, join->second.DescribeMismatch(load)));
    return std::nullopt;
  }
  const double value = matches.front()->values.front();
  if (key == "startup" && !IsLoad(value))
    unmatched.push_back(fmt::format("startup is {}; make its query give seconds", value));
  return IsLoad(value) ? std::optional(value) : std::nullopt;
}

// Pods that are meant to run above their ceiling must be able to pass it.
std::optional<double> WorkloadResolver::CeilingOf(LiveSample& sample) {
  if (!settings_.ceiling) return std::nullopt;
  const double* constant = std::get_if<double>(&*settings_.ceiling);
  const std::optional<double> ceiling = constant ? *constant : ReadingOf("ceiling", sample.labels, sample.notes);
  return ceiling > sample.workload->target ? ceiling : std::nullopt;
}

double WorkloadResolver::ValueOf(const std::string& key, const Setting& setting, const Labels& load) {
  if (const double* constant = std::get_if<double>(&setting)) return *constant;
  Join& join = joins_.at(key);
  const auto matches = join.Matches(load);
  if (matches.size() != 1) throw InputError(fmt::format("{} {}", key, join.DescribeMismatch(load)));
  return matches.front()->values.front();
}

int WorkloadResolver::CountOf(const std::string& key, const Setting& setting, const Labels& load, int least) {
  const double count = std::ceil(ValueOf(key, setting, load));
  if (std::isnan(count) || count < least || count > kMostReplicas) {
    throw InputError(
        fmt::format("{} is {}; make its query give a count from {} to {}", key, count, least, kMostReplicas));
  }
  return static_cast<int>(count);
}

}  // namespace foresail
