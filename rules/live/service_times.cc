#include "rules/live/service_times.h"

#include "remote_read/source.h"
#include "rules/live/join.h"
#include "scaling/queueing/quiet_periods.h"
#include "series/error.h"

namespace foresail {
namespace {

using namespace std::chrono_literals;

constexpr Duration kSpacing = 5min;
constexpr std::int64_t kSamples = 24h / kSpacing;
constexpr Duration kRefreshEvery = 1h;
constexpr Duration kRetryEvery = 5min;

}  // namespace

void ServiceTimeEstimates::Refresh(Timestamp now, const Read& read) {
  if (std::chrono::abs(now - made_) < (lacking_ || !failure_.empty() ? kRetryEvery : kRefreshEvery)) return;
  made_ = now;
  lacking_ = false;
  try {
    seconds_ = Estimate(now, read);
    failure_.clear();
  } catch (const ReadError& error) {
    failure_ = error.what();
  }
}

std::map<Labels, double> ServiceTimeEstimates::Estimate(Timestamp now, const Read& read) const {
  const SloSettings& slo = *rule_.scale->slo;
  const TimeGrid grid{now - (kSamples - 1) * kSpacing, kSpacing, kSamples};
  const auto join = [&](const std::optional<std::string>& expr) {
    return Join(expr ? read(*expr, grid) : std::vector<GridSeries>{}, rule_.scale->match_on,
                Join::Unlabelled::kOnlyItsMatch);
  };
  Join latencies = join(std::get<QuietLatency>(slo.service_time).expr);
  Join readies = join(slo.ready);

  std::map<Labels, double> seconds;
  for (GridSeries& load : read(rule_.expr, grid)) {
    load.labels.Set(kMetricNameLabel, "");
    const auto latency = latencies.Matches(load.labels);
    const auto ready = readies.Matches(load.labels);
    if (const auto old = seconds_.find(load.labels); old != seconds_.end()) seconds.insert(*old);  // For an idle day.
    if (latency.size() != 1) continue;
    std::vector<LatencySample> samples;
    for (std::int64_t i = 0; i < kSamples; ++i) {
      samples.push_back({load.values[i], latency.front()->values[i], ready.size() == 1 ? ready.front()->values[i] : 1});
    }
    if (const auto estimate = EstimateServiceTime(std::move(samples))) seconds[load.labels] = *estimate;
  }
  return seconds;
}

double ServiceTimeEstimates::Of(const Labels& load) {
  if (const auto found = seconds_.find(load); found != seconds_.end()) return found->second;
  lacking_ = true;
  constexpr const char* kNeeds = "estimate_from needs one matching series, and 25m of traffic in the last day";
  throw InputError("service_time cannot be estimated: " + (failure_.empty() ? kNeeds : failure_));
}

}  // namespace foresail
