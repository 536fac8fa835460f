#pragma once

#include <functional>

#include "engine/samples.h"
#include "rules/config/config.h"
#include "rules/live/join.h"

namespace foresail {

// Gives each series of the load its target, bounds, count and health at one instant.
class WorkloadResolver {
 public:
  // The instant's result of some PromQL. May throw ReadError.
  using Lookup = std::function<std::vector<GridSeries>(const std::string& expr)>;

  // `settings` must outlive it. Makes all its lookups at once.
  WorkloadResolver(const WorkloadSettings& settings, const Lookup& lookup);

  // Sets the sample's workload, or else its problem.
  void Resolve(LiveSample& sample);

 private:
  void LookUp(const std::string& key, const std::optional<Setting>& setting, const Lookup& lookup);
  void LookUpReading(const std::string& key, const std::string& expr, const Lookup& lookup);
  std::optional<double> ReadingOf(const std::string& key, const Labels& load, std::vector<std::string>& unmatched);
  std::optional<double> CeilingOf(LiveSample& sample);
  std::optional<double> SignalOf(LiveSample& sample);
  std::optional<Duration> StartupOf(LiveSample& sample);
  Workload WorkloadOf(const Labels& load);
  double LoadOf(const std::string& key, const Setting& setting, const Labels& load);
  Slo SloOf(const Labels& load);
  Readings ReadingsOf(const Labels& load, std::vector<std::string>& unmatched);
  double ValueOf(const std::string& key, const Setting& setting, const Labels& load);
  int CountOf(const std::string& key, const Setting& setting, const Labels& load, int least);

  const WorkloadSettings& settings_;
  std::map<std::string, Join> joins_;  // By key.
  std::string read_failure_;
  std::vector<std::string> failed_readings_;
};

}  // namespace foresail
