#include "kubernetes/read/fields.h"

#include <re2/re2.h>

#include <charconv>
#include <cmath>
#include <limits>
#include <map>

#include "promql/inspect.h"

namespace foresail {
namespace {

using enum Matcher::Type;

constexpr int kMostUtilization = 100'000;
constexpr int kLongestPeriodSeconds = 1800;
constexpr int kLongestWindowSeconds = 3600;

Matcher ReadRequirement(const YamlValue& requirement) {
  const std::string label = ClassicName(requirement.Require("key", "queue").Text());
  const auto type =
      Choose<Matcher::Type>(requirement.Require("operator", "In"),
                            {{"In", kRegex}, {"NotIn", kNotRegex}, {"Exists", kNotEqual}, {"DoesNotExist", kEqual}});
  if (type == kEqual || type == kNotEqual) return {type, label, ""};
  std::vector<std::string> choices;
  for (const YamlValue& value : requirement.Require("values", "[orders]").Items()) {
    choices.push_back(EscapeRegex(value.TextOrEmpty()));
  }
  return {type, label, fmt::format("{}", fmt::join(choices, "|"))};
}

HpaRules::Limit ReadLimit(const YamlValue& policy) {
  policy.AllowKeys({"type", "value", "periodSeconds"});
  return {.percent = Choose<bool>(policy.Require("type", "Pods"), {{"Pods", false}, {"Percent", true}}),
          .value = policy.Require("value", "4").WholeNumber(1, std::numeric_limits<int>::max()),
          .period = std::chrono::seconds(policy.Require("periodSeconds", "15").WholeNumber(1, kLongestPeriodSeconds))};
}

// Each setting replaces its default whole.
void MergeDirection(const YamlValue& direction, HpaRules& rules) {
  using enum HpaRules::Select;
  direction.AllowKeys({"stabilizationWindowSeconds", "selectPolicy", "policies", "tolerance"});
  if (const auto window = FieldAt(direction, {"stabilizationWindowSeconds"})) {
    rules.window = std::chrono::seconds(window->WholeNumber(0, kLongestWindowSeconds));
  }
  if (const auto select = FieldAt(direction, {"selectPolicy"})) {
    rules.select = Choose<HpaRules::Select>(*select, {{"Max", kMax}, {"Min", kMin}, {"Disabled", kDisabled}});
  }
  if (const auto tolerance = FieldAt(direction, {"tolerance"})) {
    rules.tolerance = tolerance->NumberIfAny() == 0.0 ? 0 : ReadQuantity(*tolerance);
  }
  if (const auto policies = FieldAt(direction, {"policies"})) {
    rules.limits.clear();
    for (const YamlValue& policy : policies->Items()) rules.limits.push_back(ReadLimit(policy));
    if (rules.limits.empty()) policies->Refuse("policies is empty; add a policy, or remove it to get the defaults");
  }
}

std::string ReadChecked(const YamlValue& value, std::string (*check)(std::string)) {
  const std::string text = value.Text();
  return value.Checked([&] { return check(text); });
}

WorkloadKind ReadKind(const YamlValue& reference) {
  const auto kind = FieldAt(reference, {"kind"});
  if (!kind) return {};
  const std::string name = kind->Text();
  const std::string version = TextAt(reference, {"apiVersion"});
  // Deployments have outlived the group that they were first in.
  const bool is_built_in = version.empty() || version.starts_with("apps/") || version.starts_with("extensions/");
  return kind->Checked([&] { return ParseKind(is_built_in ? name : version + '/' + name); });
}

}  // namespace

std::optional<YamlValue> FieldAt(const YamlValue& mapping, std::initializer_list<std::string_view> path) {
  std::optional<YamlValue> field = mapping;
  for (const std::string_view key : path) {
    field = field->Find(key);
    if (!field || field->IsNull()) return std::nullopt;
  }
  return field;
}

std::string TextAt(const YamlValue& mapping, std::initializer_list<std::string_view> path) {
  const std::optional<YamlValue> value = FieldAt(mapping, path);
  return value ? value->TextOrEmpty() : "";
}

double ReadQuantity(const YamlValue& value) {
  static const std::map<std::string_view, double> units{
      {"", 1},        {"k", 1e3},     {"M", 1e6},     {"G", 1e9},     {"T", 1e12},    {"P", 1e15},   {"E", 1e18},
      {"Ki", 0x1p10}, {"Mi", 0x1p20}, {"Gi", 0x1p30}, {"Ti", 0x1p40}, {"Pi", 0x1p50}, {"Ei", 0x1p60}};
  // Dividing gives 0.35 for 350m, where multiplying would give 0.35000000000000003.
  static const std::map<std::string_view, double> fractions{{"m", 1e3}, {"u", 1e6}, {"n", 1e9}};
  const std::string text = value.Text();
  double number = 0;
  const std::string_view unit = std::from_chars(text.data(), text.data() + text.size(), number).ptr;
  if (const auto fraction = fractions.find(unit); fraction != fractions.end()) {
    number /= fraction->second;
  } else {
    number *= units.contains(unit) ? units.at(unit) : 0;
  }
  if (std::isnan(number) || number < 1e-12 || number > 1e18) {
    value.Refuse(fmt::format("{} cannot be {}; write a quantity above 0, such as 500m or 2Gi", value.key(), text));
  }
  return number;
}

int ReadUtilization(const YamlValue& percent) { return percent.WholeNumber(1, kMostUtilization); }

std::string ReadQuery(const YamlValue& value) {
  std::string query = value.Text();
  RE2::GlobalReplace(&query, R"(^\s+|\s+$)", "");
  value.Checked([&] { CheckExpr(query); });
  return query;
}

std::vector<Matcher> ReadLabelSelector(const YamlValue& selector) {
  selector.AllowKeys({"matchLabels", "matchExpressions"});
  std::vector<Matcher> matchers;
  if (const auto labels = selector.Find("matchLabels")) {
    for (const YamlValue& label : labels->Entries()) {
      if (label.key().empty()) label.Refuse("a label has no name; give it one");
      matchers.emplace_back(kEqual, ClassicName(label.key()), label.TextOrEmpty());
    }
  }
  if (const auto requirements = selector.Find("matchExpressions")) {
    for (const YamlValue& requirement : requirements->Items()) matchers.push_back(ReadRequirement(requirement));
  }
  return matchers;
}

HpaBehavior ReadBehavior(const YamlValue& behavior) {
  behavior.AllowKeys({"scaleUp", "scaleDown"});
  HpaBehavior merged;
  if (const auto up = behavior.Find("scaleUp")) MergeDirection(*up, merged.up);
  if (const auto down = behavior.Find("scaleDown")) MergeDirection(*down, merged.down);
  return merged;
}

Autoscaler ReadIdentity(const YamlValue& object, const std::string& default_namespace) {
  Autoscaler autoscaler{.place = object.Place(), .target = {default_namespace}};
  ScaleTarget& target = autoscaler.target;
  if (const auto name_space = FieldAt(object, {"metadata", "namespace"})) {
    target.name_space = ReadChecked(*name_space, CheckNamespace);
  }
  if (const auto reference = FieldAt(object, {"spec", "scaleTargetRef"})) {
    target.name = ReadChecked(reference->Require("name", "web"), CheckObjectName);
    target.kind = ReadKind(*reference);
  }
  const auto name = FieldAt(object, {"metadata", "name"});
  autoscaler.name = name ? ReadChecked(*name, CheckObjectName) : target.name;
  return autoscaler;
}

}  // namespace foresail
