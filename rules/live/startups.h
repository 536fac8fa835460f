#pragma once

#include "engine/samples.h"
#include "remote_read/startup_meter.h"
#include "rules/config/config.h"

namespace foresail {

// The start-up time of each series of a rule that says `startup: auto`.
class Startups {
 public:
  // `rule` must outlive it.
  explicit Startups(const RuleConfig& rule) : rule_(rule) {}

  // Measures again if that is due. Then each sample's workload gets its time, or the sample a note of why it has none.
  void Attach(Timestamp now, std::span<LiveSample> samples, const StartupMeter::Read& read);

 private:
  std::optional<WorkloadName> WorkloadOf(const Labels& load) const;
  void Measure(Timestamp now, std::span<const LiveSample> samples, const StartupMeter::Read& read);
  std::string WhyUnknown(const std::optional<WorkloadName>& workload) const;

  const RuleConfig& rule_;
  StartupMeter meter_;
  std::map<WorkloadName, Timestamp> last_seen_;
  Timestamp asked_;
  std::string failure_;
};

// A forecast that ends before new pods serve would be of no use, so a longer time is cut short, with a note.
void FitStartupToHorizon(const RuleConfig& rule, LiveSample& sample);

}  // namespace foresail
