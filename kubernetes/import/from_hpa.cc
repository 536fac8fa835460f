#include "kubernetes/import/from_hpa.h"

#include <algorithm>
#include <set>

#include "kubernetes/import/hpa_metric.h"
#include "kubernetes/read/hpa_object.h"
#include "scaling/shipped_hpa.h"

namespace foresail {
namespace {

using Map = Yaml::Map;
using List = Yaml::List;

constexpr std::size_t kLongestRuleName = 150;

ScaleTarget TargetOf(const HpaObject& hpa, const FromHpaOptions& options) {
  const YamlValue reference = hpa.Spec().Require("scaleTargetRef", "{kind: Deployment, name: web}");
  const YamlValue name = reference.Require("name", "web");
  const std::string text = name.Text();
  ScaleTarget target{options.name_space, name.Checked([&] { return CheckObjectName(text); })};
  target.kind.name = reference.Require("kind", "Deployment").Text();
  if (const std::string version = TextAt(reference, "apiVersion"); !version.empty()) target.kind.api_version = version;
  if (const auto name_space = hpa.Metadata().Find("namespace")) {
    const std::string given = name_space->Text();
    target.name_space = name_space->Checked([&] { return CheckNamespace(given); });
  }
  return target;
}

std::vector<Load> LoadsOf(const HpaObject& hpa, const MetricTranslator& translator) {
  const std::vector<YamlValue> metrics = hpa.Metrics();
  if (metrics.empty()) return {translator.CpuUtilization(hpa.CpuPercent(), hpa.Spec().Place())};
  std::vector<Load> loads;
  for (const YamlValue& metric : metrics) {
    if (std::optional<Load> load = translator.Translate(metric)) loads.push_back(*std::move(load));
  }
  return loads;
}

// The API server fills in the defaults, which are also what we ship.
bool IsShipped(const YamlValue& setting, bool up) {
  if (setting.key() == "selectPolicy") return setting.TextOrEmpty() == "Max";
  if (setting.key() != "policies") return setting.NumberIfAny() == 0.0;
  const HpaBehavior behavior = ShippedHpa{}.Behavior();
  std::set<std::string> shipped;
  for (const HpaRules::Limit& limit : (up ? behavior.up : behavior.down).limits) {
    shipped.insert(fmt::format("{} {} {}", limit.percent ? "Percent" : "Pods", limit.value, Seconds(limit.period)));
  }
  std::set<std::string> policies;
  for (const YamlValue& item : setting.Items()) {
    policies.insert(
        fmt::format("{} {} {}", TextAt(item, "type"), TextAt(item, "value"), TextAt(item, "periodSeconds")));
  }
  return policies == shipped;
}

// The scale-down window is all of `behavior` that a rule can express.
Duration HoldOf(const HpaObject& hpa, Warnings& warnings) {
  Duration hold = HpaTimings{}.downscale_stabilisation;
  for (const YamlValue& direction : hpa.Directions()) {
    const bool up = direction.key() == "scaleUp";
    for (const YamlValue& setting : direction.Entries()) {
      if (!up && setting.key() == "stabilizationWindowSeconds") {
        hold = ParseWindow(setting);
      } else if (!IsShipped(setting, up)) {
        warnings.Add("{}: a rule has no {}.{}; if you need it, copy it into the generated autoscaler", setting.Place(),
                     direction.key(), setting.key());
      }
    }
  }
  return hold;
}

class RuleWriter {
 public:
  RuleWriter(const FromHpaOptions& options, Warnings& warnings) : options_(options), warnings_(warnings) {}

  void Add(const HpaObject& hpa) {
    const YamlValue spec = hpa.Spec();
    const ScaleTarget target = TargetOf(hpa, options_);
    const std::optional<std::string> current = SpecReplicasOf(target);
    if (!current) {
      warnings_.Add("{}: {} is left out: only a Deployment, StatefulSet or ReplicaSet of apps/v1 is translated",
                    spec.Place(), target.ToString());
      return;
    }
    const std::string name = TextAt(hpa.Metadata(), "name");
    if (IsObjectName(name) && name != target.name) {
      warnings_.Add(
          "{}: the HPA is not named after its workload, and a second one would stop both; to replace or adopt it, "
          "generate with --hpa-name {}/{}/{}={}",
          hpa.object().Place(), target.kind.name, target.name_space, target.name, name);
    }
    const int max = hpa.Max();
    const int min = hpa.Min();
    const Duration hold = HoldOf(hpa, warnings_);

    for (const Load& load : LoadsOf(hpa, MetricTranslator(target, options_.warm_up, warnings_))) {
      if (hold < load.reads_low_for) {
        warnings_.Add("{}: hold is {}, not {}, because the CPU of a new pod is left out for that long", spec.Place(),
                      FormatDuration(load.reads_low_for), FormatDuration(hold));
      }
      const auto* query = std::get_if<std::string>(&load.target);
      const Map scale{{"target", query ? Yaml(Yaml::Block{*query}) : Yaml(std::get<double>(load.target))},
                      {"startup", FormatDuration(Policy{}.startup)},
                      {"hold", FormatDuration(std::max(hold, load.reads_low_for))},
                      {"min", min},
                      {"max", max},
                      {"current", fmt::format("max{}({})", load.has_namespace ? " by (namespace) " : "", *current)}};
      rules_.emplace_back(Map{{"name", NewName(target, load)}, {"expr", Yaml::Block{load.expr}}, {"scale", scale}});
    }
  }

  const List& rules() const { return rules_; }

 private:
  std::string NewName(const ScaleTarget& target, const Load& load) {
    std::string base = fmt::format("{}-{}-{}", target.name_space, target.name, Slug(load.name));
    if (base.size() > kLongestRuleName) base = UniqueSlug(base, kLongestRuleName);
    std::string name = base;
    for (int copy = 2; !names_.insert(name).second; ++copy) name = fmt::format("{}-{}", base, copy);
    return name;
  }

  const FromHpaOptions& options_;
  Warnings& warnings_;
  std::set<std::string> names_;
  List rules_;
};

}  // namespace

Yaml RulesFromHpas(const std::filesystem::path& file, const FromHpaOptions& options, Warnings& warnings) {
  RuleWriter writer(options, warnings);
  for (const HpaObject& hpa : HpaObject::FindAll(file)) writer.Add(hpa);
  if (writer.rules().empty()) {
    throw InputError(fmt::format(
        "{}: no metric has an equivalent; write a rule whose expr is the workload's total load", file.string()));
  }
  return Map{{"prometheus", Map{{"url", options.prometheus_url}}},
             {"groups", List{Map{{"name", "from-hpa"}, {"rules", writer.rules()}}}}};
}

}  // namespace foresail
