#pragma once

#include <functional>
#include <mutex>
#include <set>

#include "rules/placement/snapshot.h"

namespace foresail {

// One group's placement, planned again and again. Its caller says when.
class LivePlacement {
 public:
  // `rules` must have those that it names. It goes on from the `previous` snapshot of its group, which may be null.
  LivePlacement(std::shared_ptr<const PlacementConfig> config, std::shared_ptr<SeriesSource> source,
                std::vector<std::shared_ptr<LiveRule>> rules, std::function<Timestamp()> clock,
                std::shared_ptr<const PlacementSnapshot> previous);

  const PlacementConfig& config() const { return *config_; }

  // Whether its rules have had their first evaluation.
  bool CanStart() const;

  // Reads, plans and publishes. A failure is logged and counted, not thrown. For one thread at a time.
  void Evaluate(const std::stop_token& stop = {});

  // Thread-safe, and never waits for an evaluation.
  std::shared_ptr<const PlacementSnapshot> snapshot() const;

 private:
  void Log(const Survey& survey, const PlacementSnapshot& last, const PlacementSnapshot& next);

  const std::shared_ptr<const PlacementConfig> config_;
  const std::shared_ptr<SeriesSource> source_;
  const std::vector<std::shared_ptr<LiveRule>> rules_;
  const std::function<Timestamp()> clock_;
  std::set<std::string> logged_problems_;

  mutable std::mutex mutex_;
  std::shared_ptr<const PlacementSnapshot> snapshot_;
};

}  // namespace foresail
