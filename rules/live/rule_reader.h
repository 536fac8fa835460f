#pragma once

#include <atomic>
#include <mutex>
#include <stop_token>

#include "engine/samples.h"
#include "remote_read/source.h"
#include "rules/config/config.h"
#include "rules/live/lag_meter.h"
#include "rules/live/shard.h"
#include "rules/live/startups.h"

namespace foresail {

inline constexpr std::string_view kNoSeriesProblem =
    "expr matches no series; try it in Prometheus, and check its labels";

inline std::vector<std::string> MatchLabels(const RuleConfig& rule) {
  return rule.scale ? rule.scale->match_on : std::vector<std::string>{};
}

// Runs a rule's queries. One thread may read its past while another reads live.
class RuleReader {
 public:
  // The rule and the source must outlive it. It gives only the shard's series.
  RuleReader(const RuleConfig& rule, SeriesSource& source, Shard shard = {});

  // Reads each series at the last instant for which all its samples have come.
  // Throws ReadError if the load cannot be read. A setting that cannot be read is its series' problem.
  std::vector<LiveSample> ReadLive(Timestamp now, const std::stop_token& stop);

  // Gives live samples their earlier load, to stand in for the history. Throws ReadError.
  void LookBack(Timestamp now, std::span<LiveSample> samples, const std::stop_token& stop);

  // The load alone, sorted by labels. Throws ReadError.
  std::vector<GridSeries> ReadLoad(const TimeGrid& grid, const std::stop_token& stop, bool count_terms = false);

  // Any other query of the rule's. Throws ReadError.
  std::vector<GridSeries> Read(const std::string& expr, const TimeGrid& grid, const std::stop_token& stop);

  // How many series the last live read found, with other shards'.
  std::size_t series_found() const { return series_found_; }

  // For the thread that made the last live read: why it may be wrong.
  std::vector<std::string> Warnings() const;

  std::shared_ptr<const Lags> lags() const { return lag_meter_.lags(); }

 private:
  void AttachWorkloads(Timestamp now, std::vector<LiveSample>& samples, const std::stop_token& stop);

  const RuleConfig& rule_;
  SeriesSource& source_;
  const Shard shard_;
  std::atomic<std::size_t> series_found_ = 0;
  std::mutex unwanted_mutex_;
  Unwanted unwanted_;  // As of the last live read.
  LagMeter lag_meter_;
  Startups startups_;
};

}  // namespace foresail
