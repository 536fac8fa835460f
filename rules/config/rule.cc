#include "rules/config/rule.h"

#include <algorithm>
#include <cctype>

#include "engine/limits.h"
#include "promql/load.h"
#include "promql/total.h"
#include "rules/config/scale.h"

namespace foresail {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kMostInputs = 16;
constexpr std::size_t kLongestName = 200;
constexpr std::size_t kMostExcluded = 1000;
constexpr std::size_t kMostAhead = 100;

std::string ParseName(const YamlValue& value) {
  std::string name = value.Text();
  if (name.size() > kLongestName) value.Refuse(fmt::format("name is over {} bytes long; shorten it", kLongestName));
  return name;
}

std::string ParseRecord(const YamlValue& value) {
  std::string name = value.Text();
  const auto allowed = [](unsigned char c) { return std::isalnum(c) || c == '_' || c == ':'; };
  if (!std::all_of(name.begin(), name.end(), allowed) || std::isdigit(name.front())) {
    value.Refuse(
        fmt::format("record \"{}\" is not a metric name; use letters, digits, _ and :, and no digit first", name));
  }
  if (name.starts_with("foresail_") || name.starts_with("process_")) {
    value.Refuse(
        fmt::format("record {} could clash with our own metrics; do not start it with foresail_ or process_", name));
  }
  return name;
}

std::vector<Input> ParseInputs(const YamlValue& section) {
  std::vector<Input> inputs;
  for (const YamlValue& entry : section.Entries()) inputs.push_back({entry.key(), ParseExpr(entry)});
  if (inputs.size() > kMostInputs)
    section.Refuse(fmt::format("there are over {} inputs; keep the most telling", kMostInputs));
  return inputs;
}

TimeRange ParseRange(const YamlValue& item) {
  item.AllowKeys({"from", "to"});
  const TimeRange range{item.Require("from", "2026-11-27T00:00:00Z").Time(),
                        item.Require("to", "2026-11-28T00:00:00Z").Time()};
  if (range.from >= range.to) {
    item.Refuse(
        fmt::format("from {} is not before to {}; swap or correct them", FormatTime(range.from), FormatTime(range.to)));
  }
  return range;
}

void ParseGrid(const YamlValue& item, EngineSettings& engine) {
  const auto parse = [&](std::string_view key, Duration& setting, const auto& check) {
    const auto value = item.Find(key);
    if (value) setting = value->Span(0s, Duration::max());
    WithPlace(value.value_or(item).Place(), check);
  };
  parse("step", engine.step, [&] { CheckStep(engine.step); });
  engine.horizon = FitHorizon(engine.horizon, engine.step);
  parse("horizon", engine.horizon, [&] { CheckHorizon(engine); });
  parse("history", engine.history, [&] { CheckHistory(engine); });
  if (const auto outlook = item.Find("outlook")) engine.outlook = outlook->Span(0s, 48h);
}

std::vector<Duration> ParseAhead(const std::optional<YamlValue>& list, Duration horizon) {
  std::vector<Duration> ahead;
  if (list) {
    for (const YamlValue& item : list->Items(kMostAhead)) ahead.push_back(item.Span(0s, horizon));
  } else {
    ahead = {std::min<Duration>(5min, horizon), horizon};
  }
  std::sort(ahead.begin(), ahead.end());
  ahead.erase(std::unique(ahead.begin(), ahead.end()), ahead.end());
  return ahead;
}

}  // namespace

void FitEngineToExpr(RuleConfig& rule) {
  EngineSettings& engine = rule.engine;
  engine.partial_for = std::min(RateWindowOf(rule.expr).value_or(0s), kLongestEcho);
  const Duration window = engine.policy ? engine.policy->rate_window : DefaultRateWindow(rule);
  const Duration echo =
      std::clamp(std::max(EchoOf(rule.expr), window), rule.interval, std::max(kLongestEcho, rule.interval));
  engine.confirm_after = echo + std::min<Duration>(echo / 2, 30s);  // A scrape more.
  TotalCheck total = CheckTotal(rule.expr);
  engine.not_total = std::move(total.problem);
  engine.named_like_counter = total.is_counter;
}

Duration DefaultKeepFor(Duration interval) { return std::max<Duration>(8 * interval, 30s); }

RuleConfig ParseRule(const YamlValue& item, const GroupSettings& group) {
  item.AllowKeys({"name", "expr", "record", "inputs", "step", "horizon", "ahead", "outlook", "history", "exclude",
                  "model", "model_file", "keep_for", "max_series", "scale", "timezone", "holidays"});
  RuleConfig rule{.name = ParseName(item.Require("name", "requests")),
                  .group = group.name,
                  .interval = group.interval,
                  .expr = ParseExpr(item.Require("expr", "sum by (deployment) (rate(http_requests_total[2m]))"))};
  if (const auto record = item.Find("record")) rule.record = ParseRecord(*record);
  if (const auto inputs = item.Find("inputs")) rule.inputs = ParseInputs(*inputs);

  EngineSettings& engine = rule.engine;
  engine.inputs = static_cast<int>(rule.inputs.size());
  if (const auto model = item.Find("model")) engine.model = model->OneOf(kModelKinds);
  ParseGrid(item, engine);
  engine.calendar = ParseAlmanac(item, {group.almanac.calendar}).calendar;
  rule.ahead = ParseAhead(item.Find("ahead"), engine.horizon);
  if (const auto file = item.Find("model_file")) rule.model_file = file->Path();
  if (const auto ranges = item.Find("exclude")) {
    for (const YamlValue& range : ranges->Items(kMostExcluded)) engine.exclude.push_back(ParseRange(range));
  }
  engine.keep_for = DefaultKeepFor(rule.interval);
  if (const auto keep_for = item.Find("keep_for")) engine.keep_for = keep_for->Span(2 * rule.interval, 24h);
  if (const auto limit = item.Find("max_series")) engine.max_series = limit->WholeNumber(1, 1'000'000);
  if (const auto scale = item.Find("scale")) ParseScale(*scale, group.latency, group.almanac.events, rule);
  FitEngineToExpr(rule);
  return rule;
}

}  // namespace foresail
