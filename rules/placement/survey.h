#pragma once

#include <map>
#include <memory>
#include <stop_token>

#include "rules/config/placement.h"

namespace foresail {

class LiveRule;
class SeriesSource;

enum class Health { kUp, kDown, kUnknown };
using HealthByName = std::map<std::string, Health>;

// A placement's problem at one time, as far as it could be read.
struct Survey {
  placement::Problem problem;  // An instance is up in it only if that, and all else about it, is known.
  std::vector<Health> health;  // For each instance.
  std::vector<std::string> problems;
  bool can_plan = true;        // Every query was answered, every load is known, and every service has an instance up.
  bool source_failed = false;  // Rather than a query being wrong.
};

// `rules` must have those that the placement names. An instance that was down `before` stays so until its `up` is read.
Survey TakeSurvey(const PlacementConfig& config, SeriesSource& source, std::span<const std::shared_ptr<LiveRule>> rules,
                  Timestamp now, const HealthByName& before = {}, const std::stop_token& stop = {});

}  // namespace foresail
