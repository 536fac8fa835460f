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

  // Throws ReadError, unless the server refuses just this question.
  void Measure(Timestamp now, const std::stop_token& stop);

  std::shared_ptr<const Lags> lags() const;

  // Why the last measurement failed in part, if it did. For the thread that measures.
  const std::string& problem() const { return problem_; }

 private:
  const RuleConfig& rule_;
  SeriesSource& source_;
  Timestamp spacing_measured_;
  std::string problem_;
  mutable std::mutex mutex_;
  std::shared_ptr<const Lags> lags_;
};

}  // namespace foresail
