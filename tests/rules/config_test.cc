#include "rules/config/config.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/support/refusal.h"
#include "tests/support/scratch_folder.h"

namespace foresail {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;

const std::string kServer = "prometheus:\n  url: http://127.0.0.1:1\n";
const std::string kGroups = "groups:\n- name: shop\n  rules:\n  - name: requests\n    expr: sum(rate(x[2m]))\n";

class RuleFile : public testing::Test {
 protected:
  Config Load(const std::string& text) const { return LoadConfig(folder.Write("main.yml", text)); }
  std::string Refusal(const std::string& text) const {
    return RefusalOf([&] { Load(text); });
  }

  ScratchFolder folder;
};

TEST_F(RuleFile, HasDefaults) {
  const RuleConfig rule = Load(kServer + kGroups + "    scale: {target: 50, startup: 9m, max: cap}").rules.at(0);
  EXPECT_EQ(rule.interval, 15s);
  EXPECT_THAT(rule.ahead, ElementsAre(5min, 15min));
  EXPECT_EQ(rule.engine.history, 14 * 24h);
  EXPECT_EQ(rule.engine.policy->hold, 10min);
  EXPECT_EQ(rule.engine.policy->rate_window, 2min);
  EXPECT_EQ(rule.scale->target, Setting(50.0));
  EXPECT_EQ(rule.scale->max, Setting("cap"));
}

TEST_F(RuleFile, ReadsClientKeysWithFilesBesideIt) {
  folder.Write("token", "secret\n");
  const ClientConfig client = Load(kServer +
                                   "  authorization: {credentials_file: token}\n"
                                   "  http_headers: {X-Scope-OrgID: {values: [shop]}}\n" +
                                   kGroups)
                                  .prometheus;
  EXPECT_EQ(client.authorization->credentials.file, folder.path() / "token");
  EXPECT_THAT(client.headers, ElementsAre(HttpHeader{"X-Scope-OrgID", {"shop"}}));
}

TEST_F(RuleFile, HandsItsZoneHolidaysAndEventsDownToItsRules) {
  folder.Write(
      "team.yml",
      "holidays: [{from: 2026-12-30, to: 2026-12-31}]\n"
      "groups: [{name: team, rules: [{name: tokyo, expr: x, timezone: Asia/Tokyo, holidays: 2027-01-02,\n"
      "  scale: {target: 1, events: [sale, {name: sale, min: 7}, {from: 2026-11-27 09:00, for: 1h, min: 2}]}}]}]");
  const Config config = Load(kServer + kGroups +
                             "rule_files: [team.yml]\ntimezone: Europe/Paris\nholidays: [2026-12-25]\n"
                             "events: [{name: sale, from: 2026-11-27 09:00, for: 2h, factor: 3}]");
  EXPECT_TRUE(config.rules.at(0).engine.calendar == Calendar("Europe/Paris", {ParseDate("2026-12-25")}));
  const EngineSettings& tokyo = config.rules.at(1).engine;
  EXPECT_EQ(tokyo.calendar.zone(), "Asia/Tokyo");
  EXPECT_THAT(tokyo.calendar.holidays(), ElementsAre(ParseDate("2026-12-25"), ParseDate("2026-12-30"),
                                                     ParseDate("2026-12-31"), ParseDate("2027-01-02")));
  const Timestamp in_paris = ParseTime("2026-11-27T08:00:00Z");
  EXPECT_THAT(tokyo.policy->events, ElementsAre(Event{in_paris, 2h, 0, 3, "sale"}, Event{in_paris, 2h, 7, 3, "sale"},
                                                Event{ParseTime("2026-11-27T00:00:00Z"), 1h, 2}));
}

TEST_F(RuleFile, RefusesDatesAndEventsThatCannotBeMeant) {
  const std::string sale = "{name: sale, at: '09:00', for: 1h, min: 60}";
  const std::pair<std::string, std::string> cases[] = {
      {"    timezone: Paris", "main.yml:8: timezone: \"Paris\" is not a known time zone"},
      {"    holidays: [25/12/2026]", "is not a date; write year, month and day"},
      {"    holidays: [2026-02-30]", "is not a date"},
      {"    holidays: [{from: 2026-12-26, to: 2026-12-24}]", "`to` is before `from`"},
      {"    holidays: [{from: 2026-12-24, to: 9026-12-26}]", "the holiday is over a year long"},
      {"    holidays: [{from: 2026-01-01, to: 2026-12-31}, {from: 2027-01-01, to: 2027-12-31}, {from: 2028-01-01, to: "
       "2028-12-31}]",
       "over 1000 days of holiday"},
      {"    scale: {target: 1, events: [sale]}", "no shared event is named \"sale\""},
      {"    scale: {target: 1, max: 50, events: [" + sale + "]}", "main.yml:8: the event's min 60 is above max 50"},
      {"    scale: {target: 1, max: 50, events: [sale]}\nevents: [" + sale + "]", "min 60 is above max 50"},
      {"events: [" + sale + ", " + sale + "]", "another event is named \"sale\""}};
  const std::string rule = kServer + kGroups;
  for (const auto& [text, refusal] : cases) EXPECT_THAT(Refusal(rule + text), HasSubstr(refusal));
}

TEST_F(RuleFile, FollowsAnchorsAndSurvivesWindows) {
  const Config config = Load(
      "\xEF\xBB\xBFprometheus: {url: 'http://127.0.0.1:1'}\r\ngroups:\r\n- name: g\r\n  rules:\r\n"
      "  - &base {name: a, expr: x, step: 5m}\r\n  - {<<: *base, name: b}\r\n");
  EXPECT_EQ(config.rules.at(1).name, "b");
  EXPECT_EQ(config.rules.at(1).engine.step, 5min);
}

TEST_F(RuleFile, AsPeopleSaveItGivesTheCleanFilesRules) {
  const std::string clean = kServer + kGroups +
                            "    model: holt\n    history: 2d\n    inputs: {CPU: Usage}\n"
                            "    exclude: [{from: 2026-11-27T09:00:00Z, to: 2026-11-28T00:00:00Z}]\n"
                            "    scale:\n      target: 0.125\n      headroom: 0.1\n      bound: p99\n";
  const std::pair<std::string_view, std::string_view> changes[] = {
      {"\n", "\r\n"},
      {"\n", "  \n\n"},
      {"prometheus:", "\xEF\xBB\xBF# The shop\n---\nPrometheus:"},
      {"url", "URL"},
      {"model: holt", "MODEL: Holt"},
      {"p99", "P99"},
      {"2d", "48H"},
      {": 0.1", ": 0,1"},
      {"2026-11-27T09:00:00Z", "2026-11-27 10:00:00+01:00"},
      {"2026-11-27T09:00:00Z", "2026-11-27 04:00 -0500"},
      {"2026-11-28T00:00:00Z", "2026-11-28"},
  };
  const std::vector<RuleConfig> rules = Load(clean).rules;
  EXPECT_THAT(rules.at(0).inputs, ElementsAre(Input{"CPU", "Usage"}));
  for (const auto& [from, to] : changes) {
    std::string text = clean;
    for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
      text.replace(at, from.size(), to);
    }
    ASSERT_NE(text, clean);
    EXPECT_TRUE(Load(text).rules == rules) << text;
  }
}

TEST_F(RuleFile, NamesAreUniqueAcrossFiles) {
  folder.Write("teams/a.yml", kGroups);
  folder.Write("teams/empty.yml", "# Nothing yet.\n");
  EXPECT_EQ(Load(kServer + "rule_files: [teams/*.yml, teams/a.yml, nobody/*.yml]").rules.size(), 1);
  EXPECT_THAT(Refusal(kServer + "rule_files: [teams/*.yml]\n" + kGroups),
              testing::ContainsRegex("a.yml:4: the rule name \"requests\" is already used at .*main.yml:7"));
}

TEST_F(RuleFile, AStartupPastTheHorizonIsRefused) {
  EXPECT_THAT(Refusal(kServer + kGroups + "    scale:\n      target: 1\n      startup: 20m"),
              testing::ContainsRegex("main.yml:10: startup 20m .* horizon of 15m.*; set horizon to 21m or more"));
}

TEST_F(RuleFile, RefusesABadRuleWithLineCauseAndRemedy) {
  const std::pair<const char*, const char*> cases[] = {
      {"horizn: 5m", "unknown key \"horizn\" in an item of rules; did you mean horizon?"},
      {"Expr: y", "expr is given twice; remove one"},
      {"step: 1M", "step: \"1M\" is not a duration"},
      {"max_series: 1,000", "max_series 1,000 could be 1000 or 1.000; write one of those"},
      {"scale: {target: 0,5}", "scale has a key with no value; within braces, quote any value that holds a comma"},
      {"scale: {target:5}", "scale has a key with no value; write `key: value`, with a colon and a space"},
      {"keep for: 5m", "unknown key \"keep for\" in an item of rules; did you mean keep_for?"},
      {"record: caf\xe9", "record is not UTF-8 text; save the file as UTF-8"},
      {"colour: red", "unknown key \"colour\" in an item of rules; the keys here are name, expr,"},
      {"expr: y", "expr is given twice; remove one"},
      {"step: 60", "step: \"60\" is not a duration; write whole numbers with units"},
      {"step:", "step is empty; give it a value or remove it"},
      {"step: 0s", "step cannot be 0s; write a duration from 1s to 1h"},
      {"horizon: 90s", "horizon 1m30s is not a multiple of step 1m; set horizon to 2m or change step"},
      {"horizon: 13h", "horizon 13h is over 24h or 720 steps of 1m; set horizon to 12h"},
      {"history: 10m", "history 10m is too short to forecast 15m ahead; set it to 30m or more"},
      {"ahead: [1h]", "an item of ahead cannot be 1h; write a duration from 0s to 15m"},
      {"model: arima", "model cannot be \"arima\"; use one of auto, mlp,"},
      {"record: a-b", "record \"a-b\" is not a metric name"},
      {"record: foresail_load", "record foresail_load could clash"},
      {"inputs: {a: 'sum(x'}", "a: "},
      {"inputs: [x]", "inputs must hold `key: value` pairs"},
      {"exclude: [{from: 2, to: 1}]", "from 1970-01-01T00:00:02Z is not before to"},
      {"scale: {min: 1}", "scale needs capacity, target or slo; add `capacity: auto`"},
      {"scale: {capacity: auto, ready: up, goal: {query: up, below: 300m}}",
       "below 300m could be thousandths or minutes"},
      {"scale: {capacity: auto, ready: up, search: {every: 5s}}", "every cannot be 5s; write a duration from 4m"},
      {"scale: {capacity: auto}", "scale has no ready"},
      {"scale: {capacity: Auto, ready: up, target: 5}",
       "with `capacity: auto`, Foresail chooses the margin; remove target"},
      {"scale: {capacity: 5, search: {max: 9}}", "search bounds a capacity that is learnt"},
      {"scale: {capacity: auto, ready: up, search: {min: 9, max: 5}}", "min 9 is above max 5"},
      {"scale: {capacity: auto, ready: up, goal: {query: up}}", "goal has no below"},
      {"scale: {capacity: auto, ready: up, goal: {query: up, below: 0}}", "below cannot be 0; write a number above 0"},
      {"scale: {capacity: auto, ready: up, goal: {query: up, below: fast}}", "below cannot be fast"},
      {"scale: {slo: {latency: 1s, service_time: 1ms}, ready: up, goal: {query: up, below: 1}}",
       "an slo is a goal of its own"},
      {"scale: {target: 1, slo: {}}", "target and slo both say how to size; remove one"},
      {"scale: {target: 5, capacity: 4}", "capacity is below target"},
      {"scale: {capacity: 4, ceiling: 4, ready: up}", "capacity is not below ceiling"},
      {"scale: {target: 1, events: [{at: '9:00', for: 1h}]}", "the event does nothing; add a floor"},
      {"scale: {target: 1, events: [{at: 9pm, for: 1h, min: 2}]}", "at: \"9pm\" is not a time of day"},
      {"scale: {target: 1, events: [{days: mon-fri, at: '9:00'}]}", "\"mon-fri\" is not a day; write a list"},
      {"scale: {target: 1, events: [{timezone: Paris}]}", "timezone: \"Paris\" is not a known time zone"},
      {"scale: {target: 1, events: [{from: 2026-12-02, to: 2026-12-01}]}", "`to` is not after `from`"},
      {"scale: {slo: {service_time: 1s}}", "slo has no latency; add one"},
      {"scale: {slo: {latency: 1s, service_time: 0}}", "service_time: it cannot be 0; write a time from"},
      {"scale: {slo: {latency: 1s, service_time: 1ms, percentile: 100}}",
       "percentile: it cannot be 100; write a share"},
      {"slo: {latency: 1s}", "unknown key \"slo\""},
      {"scale: {target: 0}", "target cannot be 0; write the load that one replica should carry"},
      {"scale: {target: .nan}", "target cannot be .nan"},
      {"scale: {target: 500m}", "target cannot be 500m; write PromQL, or a plain number"},
      {"scale: {target: 1, healthy: true}", "healthy cannot be true; write a number or PromQL"},
      {"scale: {target: 1, match_on: 'a, b'}", "\"a, b\" is not a label name; write a list"},
      {"inputs: {a: 'rate(x[$__rate_interval])'}", "a: only Grafana fills in a variable"},
      {"history: 2h\n    model: linear", "history 2h is too short to train linear; set it to 9h20m or more"},
      {"scale: {target: 1, min: 5, max: 2}", "min 5 is above max 2; lower min or raise max"},
      {"scale: {target: 1, min: 1.5}", "min cannot be 1.5; write a whole number"},
      {"scale: &s {<<: *s}", "<< merges over 32 mappings"},
      {"step: 1m: 2", "this is not valid YAML"},
  };
  for (const auto& [line, message] : cases) {
    EXPECT_THAT(Refusal(fmt::format("{}{}    {}\n", kServer, kGroups, line)),
                HasSubstr(fmt::format("main.yml:8: {}", message)));
  }
}

TEST_F(RuleFile, RefusesABadFileOrClient) {
  const std::pair<std::string, const char*> cases[] = {
      {"", "main.yml:1: the file has no prometheus"},
      {"The shop's rules\n\n" + kServer, "put # before a title"},
      {kServer, "main.yml:1: there are no rules"},
      {kServer + kGroups + "---\n" + kGroups, "a second YAML document"},
      {kServer + "rule_files: [gone.yml]", "gone.yml: cannot be read"},
      {"prometheus: {url: 'localhost:9090'}", "main.yml:1: url: "},
      {kServer + "  read: fast", "main.yml:3: read cannot be \"fast\""},
      {kServer + "  basic_auth: {username: u, password: p, password_file: f}",
       "main.yml:3: password and password_file"},
      {kServer + "  basic_auth: {username: u}\n  authorization: {credentials: c}", "exclude one another"},
      {kServer + "  authorization: {credentials_file: gone}", "gone: cannot be read"},
      {kServer + "  tls_config: {cert: x}", "main.yml:3: a client certificate needs its key"},
      {kServer + "  http_headers: {X-Org: shop}", "main.yml:3: as in Prometheus, write this header as"},
      {kServer + kGroups + "  slo: {latency: 1s}", "main.yml:8: no rule shares this goal"},
      {std::string(5000, '['), "not valid YAML"},
  };
  for (const auto& [text, message] : cases) EXPECT_THAT(Refusal(text), HasSubstr(message));
}

}  // namespace
}  // namespace foresail
