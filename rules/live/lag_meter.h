#pragma once

#include <memory>
#include <mutex>

#include "rules/config/config.h"
#include "rules/live/lags.h"

namespace foresail {

// Measures how late a rule's samples are. One thread may measure while others read the result.
class LagMeter {
 public:
  // The rule and the source must outlive it.
  LagMeter(const RuleConfig& rule, SeriesSource& source);

  // As of the one instant of `load`, whose answer it gives too if that takes no further request. Throws ReadError,
  // unless the server refuses just the question of the samples' age.
  std::optional<std::vector<GridSeries>> Measure(const Query& load, const std::stop_token& stop);

  std::shared_ptr<const Lags> lags() const;

  // Why the last measurement failed in part, if it did. For the thread that measures.
  const std::string& problem() const { return problem_; }

 private:
  std::vector<Arrivals> ReadArrivals(const ArrivalsQuery& query, const std::stop_token& stop);

  const RuleConfig& rule_;
  SeriesSource& source_;
  Timestamp spacing_measured_;
  std::string problem_;
  mutable std::mutex mutex_;
  std::shared_ptr<const Lags> lags_;
};

}  // namespace foresail
