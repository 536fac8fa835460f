#include "rules/config/config.h"

#include <glob.h>

#include <map>
#include <set>
#include <span>

#include "rules/config/client.h"
#include "rules/config/placement.h"
#include "rules/config/rule.h"
#include "rules/config/slo.h"

namespace foresail {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kMostRules = 10'000;
constexpr std::size_t kMostPlacements = 64;

// A pattern may match nothing, as a team's folder can be empty. A plain name must exist.
std::vector<std::filesystem::path> Expand(const YamlValue& pattern) {
  if (pattern.Text().find_first_of("*?[") == std::string::npos) return {pattern.Path()};
  glob_t matches{};
  glob(pattern.Path().c_str(), 0, nullptr, &matches);  // NOLINT(concurrency-mt-unsafe): only GLOB_TILDE would be.
  std::vector<std::filesystem::path> paths(matches.gl_pathv, matches.gl_pathv + matches.gl_pathc);
  globfree(&matches);
  return paths;
}

void IntroduceGoalSharers(const YamlValue& slo, std::span<RuleConfig> group) {
  const auto shares = [](const RuleConfig& rule) { return rule.engine.policy && rule.engine.policy->shared_latency; };
  std::vector<std::string> names;
  for (const RuleConfig& rule : group) {
    if (shares(rule)) names.push_back(rule.name);
  }
  if (names.empty()) {
    slo.Refuse("no rule shares this goal; give each that should a `scale.slo` with a service_time and no latency");
  }
  for (RuleConfig& rule : group) {
    if (shares(rule)) rule.goal_sharers = names;
  }
}

// Adds the rules and placements of all files to a config. Their names must differ.
class GroupCollector {
 public:
  explicit GroupCollector(Config& config) : rules_(config.rules), placements_(config.placements) {}

  void AddGroupsOf(const YamlValue& file, const Almanac& almanac) {
    const auto groups = file.Find("groups");
    if (!groups) return;
    for (const YamlValue& group : groups->Items()) AddGroup(group, almanac);
  }

 private:
  void AddGroup(const YamlValue& group, const Almanac& almanac) {
    group.AllowKeys({"name", "interval", "slo", "placement", "rules"});
    const auto interval = group.Find("interval");
    const auto slo = group.Find("slo");
    const GroupSettings settings{.name = group.Require("name", "shop").Text(),
                                 .interval = interval ? interval->Span(100ms, 1h) : RuleConfig{}.interval,
                                 .latency = slo ? std::optional(ParseGroupSlo(*slo)) : std::nullopt,
                                 .almanac = almanac};
    const std::size_t first = rules_.size();
    const auto placement = group.Find("placement");
    if (!placement || group.Find("rules")) {
      for (const YamlValue& item : group.Require("rules", "[{name: requests, expr: ...}]").Items()) {
        Add(ParseRule(item, settings), item);
      }
    }
    const std::span<RuleConfig> rules = std::span(rules_).subspan(first);
    if (slo) IntroduceGoalSharers(*slo, rules);
    if (placement) Add(ParsePlacement(*placement, *group.Find("name"), settings.interval, rules), *placement);
  }

  void Add(PlacementConfig placement, const YamlValue& value) {
    if (std::any_of(placements_.begin(), placements_.end(), [&](auto& one) { return one->group == placement.group; })) {
      value.Refuse(fmt::format("another group named {} has a placement; rename one", placement.group));
    }
    if (placements_.size() == kMostPlacements)
      value.Refuse(fmt::format("there are over {} placements; keep fewer", kMostPlacements));
    placements_.push_back(std::make_shared<const PlacementConfig>(std::move(placement)));
  }

  void Add(RuleConfig rule, const YamlValue& item) {
    if (const auto [first, is_new] = places_.emplace(rule.name, item.Place()); !is_new) {
      item.Refuse(
          fmt::format("the rule name \"{}\" is already used at {}; names are unique across all files, so rename one",
                      rule.name, first->second));
    }
    if (rules_.size() == kMostRules)
      item.Refuse(fmt::format("there are over {} rules; let one rule match many series", kMostRules));
    rules_.push_back(std::move(rule));
  }

  std::vector<RuleConfig>& rules_;
  std::vector<std::shared_ptr<const PlacementConfig>>& placements_;
  std::map<std::string, std::string> places_;
};

Config WithRulesOf(const YamlValue& root, const std::filesystem::path& path, ClientConfig prometheus) {
  Config config{.prometheus = std::move(prometheus)};
  GroupCollector groups(config);
  const Almanac almanac = ParseAlmanac(root, {});
  groups.AddGroupsOf(root, almanac);
  if (const auto patterns = root.Find("rule_files")) {
    std::set seen{std::filesystem::absolute(path).lexically_normal()};
    for (const YamlValue& pattern : patterns->Items()) {
      for (const std::filesystem::path& name : Expand(pattern)) {
        if (!seen.insert(std::filesystem::absolute(name).lexically_normal()).second) continue;
        const YamlValue file = YamlValue::Load(name);
        file.AllowKeys({"groups", "timezone", "holidays", "events"});
        groups.AddGroupsOf(file, ParseAlmanac(file, almanac));
      }
    }
  }
  // A file that was cut short while being written must not withdraw every recommendation.
  if (config.rules.empty() && config.placements.empty()) {
    root.Refuse("there are no rules; add `groups`, or check the patterns in `rule_files`");
  }
  return config;
}

YamlValue LoadRoot(const std::filesystem::path& path) {
  YamlValue root = YamlValue::Load(path);
  root.AllowKeys({"prometheus", "rule_files", "groups", "timezone", "holidays", "events"});
  return root;
}

ClientConfig ServerOf(const YamlValue& root) {
  return ParseClient(root.Require("prometheus", "{url: http://prometheus.monitoring:9090}"));
}

}  // namespace

ClientConfig LoadServer(const std::filesystem::path& path) { return ServerOf(LoadRoot(path)); }

Config LoadConfig(const std::filesystem::path& path) {
  const YamlValue root = LoadRoot(path);
  return WithRulesOf(root, path, ServerOf(root));
}

std::vector<RuleConfig> ParseGroups(const std::string& name, const std::string& text) {
  return WithRulesOf(YamlValue::Parse(name, text), name, {}).rules;
}

Config LoadConfigOrGroups(const std::filesystem::path& path) {
  const YamlValue root = LoadRoot(path);
  const bool has_groups_alone = root.Find("groups") && !root.Find("prometheus") && !root.Find("rule_files");
  return WithRulesOf(root, path, has_groups_alone ? ClientConfig{} : ServerOf(root));
}

}  // namespace foresail
