#pragma once

#include <functional>
#include <map>

#include "rules/config/config.h"
#include "series/series.h"

namespace foresail {

// Each series' service time, estimated from the quiet periods of its last day, for a rule that asks for that.
class ServiceTimeEstimates {
 public:
  // May throw ReadError.
  using Read = std::function<std::vector<GridSeries>(const std::string& expr, const TimeGrid&)>;

  // `rule` must outlive it.
  explicit ServiceTimeEstimates(const RuleConfig& rule) : rule_(rule) {}

  // Estimates again, if that is due. If a read fails, the last estimates stand.
  void Refresh(Timestamp now, const Read& read);

  void Take(ServiceTimeEstimates& other) {
    seconds_ = std::move(other.seconds_);
    made_ = other.made_;
    lacking_ = other.lacking_;
  }

  // Throws InputError if there is no estimate.
  double Of(const Labels& load);

 private:
  std::map<Labels, double> Estimate(Timestamp now, const Read& read) const;

  const RuleConfig& rule_;
  std::map<Labels, double> seconds_;
  Timestamp made_;
  bool lacking_ = false;  // Some series has none yet.
  std::string failure_;
};

}  // namespace foresail
