#include "exporter/agent/reply.h"

#include <fmt/format.h>

#include <sstream>

#include "rules/placement/snapshot.h"

namespace foresail {
namespace {

constexpr double kGreatestWeight = 256;

std::optional<double> ShareOf(const PlacementSnapshot& snapshot, const std::pair<std::string, std::string>& route) {
  if (const auto found = snapshot.weights.find(route); found != snapshot.weights.end()) return found->second;
  const std::vector<placement::Instance>& all = snapshot.config->problem.instances;
  const auto instance = std::find_if(all.begin(), all.end(), [&](auto& one) { return one.name == route.second; });
  if (instance == all.end()) return std::nullopt;
  const auto peers = std::count_if(all.begin(), all.end(), [&](auto& one) { return one.service == instance->service; });
  return 1 / static_cast<double>(peers);
}

}  // namespace

std::string AgentRequest(std::string_view group, std::string_view request_class, std::string_view instance) {
  return fmt::format("{} {} {}", group, request_class, instance);
}

std::string AgentReply(std::span<const std::shared_ptr<const PlacementSnapshot>> placements,
                       const std::string& request) {
  std::string group;
  std::pair<std::string, std::string> route;
  std::istringstream(request) >> group >> route.first >> route.second;
  for (const auto& snapshot : placements) {
    if (snapshot->config->group != group || !snapshot->evaluated) continue;
    if (const std::optional<double> share = ShareOf(*snapshot, route)) {
      return fmt::format("{}%\n", *share > 0 ? std::max(1L, std::lround(*share * kGreatestWeight)) : 0);
    }
  }
  return {};
}

}  // namespace foresail
