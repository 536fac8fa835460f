#include <gmock/gmock.h>

#include "rules/config/config.h"
#include "rules/config/placement.h"
#include "tests/support/refusal.h"
#include "tests/support/scratch_folder.h"

namespace foresail {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::string_view kProblem = R"(machines:
  - {name: a, cpu: 8, memory: 16}
  - {name: b, cpu: 4, memory: 8, cpu_used: 1.5}
links: [{between: [b, a], bandwidth: 1e6, distance: 20}]
instances:
  - {name: web-1, service: web, machine: a, cpu: 2, memory: 1, address: "10.0.0.1:80"}
  - {name: pay-1, service: pay, machine: b, cpu: 1, memory: 1, capacity: 3, address: "pay.shop:80"}
  - {name: db-1, service: db, machine: b, cpu: 1, memory: 1, address: "10.0.0.3:80"}
classes:
  - name: buy
    paths: [/checkout]
    chain:
      - {service: web, work: 0.1}
      - {service: db, work: 0.2, after: [pay, web]}
      - {service: pay, work: 0.3, bytes: 10, after: web}
  - {name: view, weight: 0.1, chain: [{service: web, work: 0.1}, {service: db, work: 0.1}]}
haproxy: {entries: {desktop: ":8081"}}
)";

std::string Replaced(std::string_view original, std::string_view from, std::string_view to) {
  std::string text(original);
  return text.replace(text.find(from), from.size(), to);
}

struct ProblemFile : testing::Test {
  PlacementConfig Load(std::string_view text) const { return LoadProblem(folder.Write("shop.yml", text)); }

  Config LoadInGroup(std::string_view load, std::string_view groups = "{name: shop, placement: shop.yml}") const {
    const std::string loaded = Replaced(kProblem, "weight: 0.1", "load: 5");
    folder.Write("shop.yml", Replaced(loaded, "paths: [/checkout]", load));
    return LoadConfig(
        folder.Write("main.yml", "prometheus: {url: 'http://127.0.0.1:1'}\ngroups: [" + std::string(groups) + "]"));
  }

  ScratchFolder folder;
};

TEST_F(ProblemFile, GivesTheProblemWithEachChainInOrder) {
  const PlacementConfig config = Load(kProblem);
  const placement::Problem& problem = config.problem;
  EXPECT_FALSE(problem.has_load);
  EXPECT_EQ(problem.machines[1].used.cpu, 1.5);
  EXPECT_EQ(problem.links[0][1].distance, 20);
  EXPECT_EQ(problem.links[1][1].distance, 0);
  EXPECT_EQ(problem.instances[0].capacity, 2);
  EXPECT_EQ(problem.instances[1].capacity, 3);
  const std::vector<placement::Stage>& buy = problem.classes[0].chain;
  EXPECT_THAT((std::vector{buy[0].service, buy[1].service, buy[2].service}), ElementsAre("web", "pay", "db"));
  EXPECT_THAT(buy[2].after, ElementsAre(0, 1));
  EXPECT_THAT(problem.classes[1].chain[1].after, ElementsAre(0));
  EXPECT_EQ(config.routing->classes[0].head_start, 1s);
  EXPECT_EQ(config.routing->classes[1].head_start, 0s);
}

TEST_F(ProblemFile, MayBeSavedAsPeopleDo) {
  const std::string text = Replaced(Replaced(kProblem, "machines:\n", "\ufeffMachines:\r\n\r\n"), "1.5", "'1,5'");
  EXPECT_EQ(Load(text).problem.machines[1].used.cpu, 1.5);
}

TEST_F(ProblemFile, IsRefusedWithLineAndCause) {
  const struct {
    std::string_view from, to, message;
  } cases[] = {
      {"after: web", "after: db", ":14: the chain has a cycle: db waits for pay waits for db;"},
      {"after: web", "after: pay", ":15: the chain has a cycle: pay waits for pay;"},
      {"after: web", "after: wbe", ":15: there is no stage wbe; add it, or name one of db, pay, web"},
      {"{service: pay, work", "{service: web, work", ":15: the stage web is listed twice"},
      {"service: pay, machine", "service: bank, machine", ":15: the service pay has no instance"},
      {"machine: a", "machine: z", ":6: there is no machine z; add it, or name one of a, b"},
      {"[b, a]", "[b, z]", ":4: there is no machine z"},
      {"[b, a]", "[b, b]", ":4: between must list two different machines"},
      {"links: [", "  - {name: c, cpu: 1, memory: 1}\nlinks: [", ":5: there is no link between a and c"},
      {"cpu: 2", "cpu: -2", ":6: cpu cannot be -2; write a number from"},
      {"memory: 16", "memory: 0", ":2: memory cannot be 0"},
      {"memory: 16", "memory: 16Gi", ":2: memory cannot be 16Gi; write PromQL, or a plain number without a unit"},
      {"bytes: 10", "bytes: -1", ":15: bytes cannot be -1"},
      {"work: 0.3", "work: .nan", ":15: work cannot be .nan"},
      {"cpu: 8", "cpu: node_cpus", ":2: cpu of machine a is not a number; write one, or to read it live"},
      {"name: db-1", "name: web-1", ":8: the instance web-1 is listed twice"},
      {"name: buy", R"(name: "buy\n  bind :1")", R"(:10: "buy\x0a  bind :1" cannot be a name)"},
      {"weight: 0.1", "load: 5", ":10: class buy has no load, which another class has"},
      {"[/checkout]", "['/a } || { always_true']", R"(:11: "/a } || { always_true" cannot be a path)"},
      {"10.0.0.1:80", "10.0.0.1:80 backup", ":6: address cannot be"},
      {", address: \"10.0.0.3:80\"", "", ":8: an item of instances has no address"},
      {":8081", ":8090", ":17: port 8090 is used twice"},
      {"capacity", "capasity", ":7: unknown key \"capasity\" in an item of instances; did you mean capacity?"},
  };
  for (const auto& one : cases) {
    EXPECT_THAT(RefusalOf([&] { Load(Replaced(kProblem, one.from, one.to)); }),
                HasSubstr("shop.yml" + std::string(one.message)));
  }
}

TEST_F(ProblemFile, IsRefusedPastALimit) {
  std::string machines = "machines:\n";
  for (int i = 0; i < 127; ++i) machines += "  - {name: m" + std::to_string(i) + ", cpu: 1, memory: 1}\n";
  EXPECT_THAT(RefusalOf([&] { Load(Replaced(kProblem, "machines:\n", machines)); }),
              HasSubstr(":1: machines has over 128 items"));
}

TEST_F(ProblemFile, InAGroupItMarksTheRulesThatItReads) {
  const Config config =
      LoadInGroup("load: {rule: b}",
                  "{name: shop, placement: shop.yml, rules: [{name: a, expr: x}, {name: b, expr: y, horizon: 1m}]}");
  EXPECT_FALSE(config.rules[0].feeds_placement);
  EXPECT_TRUE(config.rules[1].feeds_placement);
  EXPECT_EQ(std::get<ForecastLoad>(config.placements.at(0)->live_figures.at(0).source).ahead, 1min);
}

TEST_F(ProblemFile, InAGroupItNeedsLoadsItsOwnRulesAndItsOwnName) {
  EXPECT_TRUE(LoadInGroup("load: 1").rules.empty());
  EXPECT_THAT(RefusalOf([&] { LoadInGroup("weight: 1"); }), HasSubstr("shop.yml:10: class buy has no load"));
  EXPECT_THAT(RefusalOf([&] {
                LoadInGroup("load: {rule: a}",
                            "{name: other, rules: [{name: a, expr: x}]}, {name: shop, placement: shop.yml}");
              }),
              HasSubstr("shop.yml:11: this group has no rule \"a\""));
  EXPECT_THAT(
      RefusalOf([&] { LoadInGroup("load: 1", "{name: a, placement: shop.yml}, {name: a, placement: shop.yml}"); }),
      HasSubstr("main.yml:2: another group named a has a placement"));
}

}  // namespace
}  // namespace foresail
