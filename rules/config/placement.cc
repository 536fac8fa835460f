#include "rules/config/placement.h"

#include <set>

#include "rules/config/chain.h"
#include "rules/config/names.h"
#include "rules/config/routing.h"
#include "rules/config/scale.h"

namespace foresail {
namespace {

using namespace std::chrono_literals;
using enum Figure;

constexpr std::size_t kMostMachines = 128;
constexpr std::size_t kMostInstances = 2000;
constexpr std::size_t kMostClasses = 16;
constexpr std::size_t kMostMatchLabels = 16;

class ProblemParser {
 public:
  // Without `rules`, there is no Prometheus either.
  explicit ProblemParser(std::optional<std::span<RuleConfig>> rules) : rules_(rules) {}

  PlacementConfig Parse(const YamlValue& file) && {
    file.AllowKeys({"machines", "links", "instances", "classes", "objective", "signal_speed", "max_utilisation",
                    "min_gain", "haproxy"});
    for (const YamlValue& item :
         file.Require("machines", "[{name: node-a, cpu: 16, memory: 64}]").OneOrMore(kMostMachines)) {
      AddMachine(item);
    }
    ParseLinks(file.Find("links"));
    for (const YamlValue& item :
         file.Require("instances", "[{name: web-1, service: web, ...}]").OneOrMore(kMostInstances)) {
      AddInstance(item);
    }
    const std::vector<YamlValue> classes = file.Require("classes", "[{name: buy, chain: ...}]").OneOrMore(kMostClasses);
    problem_.has_load =
        rules_ || std::any_of(classes.begin(), classes.end(), [](const auto& item) { return item.Find("load"); });
    for (const YamlValue& item : classes) AddClass(item);
    if (const auto objective = file.Find("objective")) problem_.objective = objective->OneOf(placement::kObjectives);
    if (const auto speed = file.Find("signal_speed"))
      problem_.signal_speed = speed->Number(kLeastSize, kGreatestFigure);
    if (const auto most = file.Find("max_utilisation")) problem_.max_utilisation = most->Number(0.01, 0.99);
    if (const auto gain = file.Find("min_gain")) config_.min_gain = gain->Number(0, 0.9);
    config_.routing = ParseRouting(file, problem_);
    return std::move(config_);
  }

 private:
  // A machine, instance or class.
  struct Owner {
    const YamlValue& item;
    OwnerKind kind;
    std::size_t number;
    std::string name;
  };

  void AddMachine(const YamlValue& item) {
    item.AllowKeys({"name", "cpu", "memory", "cpu_used", "memory_used", "match"});
    const std::string name = machines_.Add(item.Require("name", "node-a"));
    const Owner owner{item, OwnerKind::kMachine, problem_.machines.size(), "machine " + name};
    problem_.machines.push_back({name});
    Read(owner, kMachineCpu, item.Require("cpu", "16"), kLeastSize);
    Read(owner, kMachineMemory, item.Require("memory", "64"), kLeastSize);
    Read(owner, kCpuUsed, item.Find("cpu_used"));
    Read(owner, kMemoryUsed, item.Find("memory_used"));
  }

  void ParseLinks(const std::optional<YamlValue>& list) {
    const std::size_t count = problem_.machines.size();
    problem_.links.assign(count, std::vector<placement::Link>(count));
    if (!list) return;
    std::map<std::set<std::size_t>, placement::Link> links;  // That for no machines is for all the other pairs.
    for (const YamlValue& item : list->Items()) {
      item.AllowKeys({"between", "bandwidth", "distance"});
      placement::Link link{
          .bandwidth = item.Require("bandwidth", "125e6").Number(kLeastSize, kGreatestFigure, "bytes a second")};
      if (const auto distance = item.Find("distance"))
        link.distance = distance->Number(0, kGreatestFigure, "kilometres");
      if (!links.emplace(ParseEnds(item.Find("between")), link).second) {
        item.Refuse("there is already a link between these machines; remove one");
      }
    }
    for (std::size_t a = 0; a < count; ++a) {
      for (std::size_t b = 0; b < a; ++b) {
        const auto found = links.contains({a, b}) ? links.find({a, b}) : links.find({});
        if (found == links.end()) {
          list->Refuse(
              fmt::format("there is no link between {} and {}; add it, or one without `between` for all the rest",
                          problem_.machines[b].name, problem_.machines[a].name));
        }
        problem_.links[a][b] = problem_.links[b][a] = found->second;
      }
    }
  }

  std::set<std::size_t> ParseEnds(const std::optional<YamlValue>& between) const {
    std::set<std::size_t> ends;
    if (!between) return ends;
    for (const YamlValue& name : between->Items(2)) ends.insert(machines_.NumberOf(name));
    if (ends.size() != 2) between->Refuse("between must list two different machines, such as [node-a, node-b]");
    return ends;
  }

  void AddInstance(const YamlValue& item) {
    item.AllowKeys({"name", "service", "machine", "cpu", "memory", "capacity", "cpu_utilisation", "memory_utilisation",
                    "up", "match", "address"});
    const std::string name = instances_.Add(item.Require("name", "web-1"));
    const Owner owner{item, OwnerKind::kInstance, problem_.instances.size(), "instance " + name};
    problem_.instances.push_back(
        {name, PlainName(item.Require("service", "web")), machines_.NumberOf(item.Require("machine", "node-a"))});
    const YamlValue cpu = item.Require("cpu", "2");
    Read(owner, kCpu, cpu, kLeastSize);
    Read(owner, kMemory, item.Require("memory", "4"));
    Read(owner, kCapacity, item.Find("capacity").value_or(cpu), kLeastSize);
    Read(owner, kCpuUtilisation, item.Find("cpu_utilisation"), 0, 1);
    Read(owner, kMemoryUtilisation, item.Find("memory_utilisation"), 0, 1);
    Read(owner, kUp, item.Find("up"), 0, 1);
  }

  void AddClass(const YamlValue& item) {
    item.AllowKeys({"name", "weight", "load", "match", "chain", "paths", "head_start"});
    const std::string name = classes_.Add(item.Require("name", "buy"));
    const Owner owner{item, OwnerKind::kClass, problem_.classes.size(), "class " + name};
    const auto weight = item.Find("weight");
    problem_.classes.push_back(
        {.name = name,
         .weight = weight ? weight->Number(kLeastSize, 1 / kLeastSize) : 1,
         .chain = ParseChain(item.Require("chain", "[{service: web, work: 0.02}]"), problem_.instances)});
    const auto load = item.Find("load");
    if (!load && problem_.has_load) {
      item.Refuse(fmt::format("{} has no load, which {}; add its requests a second", owner.name,
                              rules_ ? "a placement in a rule file needs" : "another class has"));
    }
    if (load && load->IsMapping()) {
      AddLiveFigure(owner, kLoad, *load, 0).source = ParseForecastLoad(*load);
    } else {
      Read(owner, kLoad, load);
    }
  }

  ForecastLoad ParseForecastLoad(const YamlValue& section) const {
    section.AllowKeys({"rule", "ahead", "bound"});
    const YamlValue name = section.Require("rule", "requests");
    const auto rule = std::find_if(rules_->begin(), rules_->end(), [&](auto& one) { return one.name == name.Text(); });
    if (rule == rules_->end()) {
      name.Refuse(
          fmt::format("this group has no rule {}; put the rule in the placement's group", QuotePromql(name.Text())));
    }
    rule->feeds_placement = true;
    const EngineSettings& engine = rule->engine;
    ForecastLoad load{rule->name, std::min(engine.policy.value_or(Policy{}).startup, engine.horizon)};
    if (const auto ahead = section.Find("ahead")) load.ahead = ahead->Span(0s, engine.horizon);
    if (const auto bound = section.Find("bound")) load.bound = bound->OneOf(kBounds);
    return load;
  }

  void Read(const Owner& owner, Figure figure, const std::optional<YamlValue>& value, double least = 0,
            double most = kGreatestFigure) {
    if (!value) return;
    const Setting setting = ParseSetting(*value, [&](const YamlValue& number) { return number.Number(least, most); });
    if (const double* number = std::get_if<double>(&setting)) {
      SetFigure(figure, owner.number, *number, problem_);
    } else {
      AddLiveFigure(owner, figure, *value, least).source = std::get<std::string>(setting);
    }
  }

  LiveFigure& AddLiveFigure(const Owner& owner, Figure figure, const YamlValue& value, double least) {
    const std::string name = fmt::format("{} of {}", value.key(), owner.name);
    if (!rules_) {
      value.Refuse(
          fmt::format("{} is not a number; write one, or to read it live, name this file as a group's "
                      "`placement` in a rule file and use --config.file",
                      name));
    }
    LiveFigure& live = config_.live_figures.emplace_back(LiveFigure{figure, owner.kind, owner.number, least, name});
    if (const auto match = owner.item.Find("match")) {
      const std::vector<YamlValue> labels = match->Entries();
      if (labels.size() > kMostMatchLabels)
        match->Refuse(fmt::format("match has over {} labels; keep fewer", kMostMatchLabels));
      for (const YamlValue& label : labels) live.match.Set(label.key(), label.Text());
    }
    return live;
  }

  std::optional<std::span<RuleConfig>> rules_;
  PlacementConfig config_;
  placement::Problem& problem_ = config_.problem;
  Names machines_{"machine"};
  Names instances_{"instance"};
  Names classes_{"class"};
};

}  // namespace

void SetFigure(Figure figure, std::size_t owner, double value, placement::Problem& problem) {
  switch (figure) {
    // clang-format off
    case kMachineCpu:        problem.machines[owner].size.cpu = value; break;
    case kMachineMemory:     problem.machines[owner].size.memory = value; break;
    case kCpuUsed:           problem.machines[owner].used.cpu = value; break;
    case kMemoryUsed:        problem.machines[owner].used.memory = value; break;
    case kCpu:               problem.instances[owner].size.cpu = value; break;
    case kMemory:            problem.instances[owner].size.memory = value; break;
    case kCapacity:          problem.instances[owner].capacity = value; break;
    case kCpuUtilisation:    problem.instances[owner].utilisation.cpu = value; break;
    case kMemoryUtilisation: problem.instances[owner].utilisation.memory = value; break;
    case kUp:                problem.instances[owner].up = value > 0; break;
    case kLoad:              problem.classes[owner].load = value; break;
      // clang-format on
  }
}

PlacementConfig LoadProblem(const std::filesystem::path& path) {
  const YamlValue file = YamlValue::Load(path);
  if (file.Find("prometheus")) file.Refuse("this is a rule file, not a problem; give it with --config.file");
  return ProblemParser(std::nullopt).Parse(file);
}

PlacementConfig ParsePlacement(const YamlValue& value, const YamlValue& group_name, Duration interval,
                               std::span<RuleConfig> rules) {
  const auto load = [&, file = value.IsMapping() ? "" : value.Path()] { return YamlValue::Load(file); };
  PlacementConfig config = ProblemParser(rules).Parse(value.IsMapping() ? value : value.Checked(load));
  config.group = PlainName(group_name);
  config.interval = interval;
  config.keep_for = DefaultKeepFor(interval);
  return config;
}

}  // namespace foresail
