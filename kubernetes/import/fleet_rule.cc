#include "kubernetes/import/fleet_rule.h"

#include <map>
#include <set>

#include "kubernetes/import/load.h"
#include "promql/compose.h"

namespace foresail {
namespace {

using enum Matcher::Type;

// The same as one workload's, with each pod given its workload's label by `owner`.
constexpr std::string_view kCpuUsage = R"(sum by ({workload}) (
  min by (namespace, pod) (
    {pod_cpu}
    or max by (namespace, pod) (
      sum_over_time({ready}[{range}])
      unless on (namespace, pod) ({cpu}
        and on (namespace, pod) {settled})
    ) {labelled}
    * on ({workload}) group_left () (
      avg by ({workload}) (
        ({pod_cpu}
          and on (namespace, pod) {settled}
          and on (namespace, pod) {ready} == 1
        ) {labelled}
      ) / on ({workload}) max by ({workload}) (
        count_over_time({ready}[{range}])
        {labelled})
    )
  ) {labelled}
) and on ({workload}) (
  ({ready} == 1
    and on (namespace, pod) {settled}
  ) {labelled}
))";

std::string AnyOf(std::span<const FleetMember> members, const auto& regex_of) {
  std::set<std::string> regexes;
  for (const FleetMember& member : members) regexes.insert(regex_of(member.target));
  return fmt::to_string(fmt::join(regexes, "|"));
}

std::string NameSpaces(std::span<const FleetMember> members) {
  return AnyOf(members, [](const ScaleTarget& target) { return EscapeRegex(target.name_space); });
}

std::string Names(std::span<const FleetMember> members) {
  return AnyOf(members, [](const ScaleTarget& target) { return EscapeRegex(target.name); });
}

PodSeries PodsOf(std::span<const FleetMember> members) {
  return {{{kRegex, "namespace", NameSpaces(members)}, {kRegex, "pod", AnyOf(members, PodNames)}}};
}

class FleetWriter {
 public:
  explicit FleetWriter(std::span<const FleetMember> members)
      : members_(members),
        label_(LabelOfKind(members.front().target.kind)),
        is_stateful_(label_ == "statefulset"),
        pods_(PodsOf(members)) {}

  std::string Load(Duration rate_range) const {
    const CpuTerms terms = pods_.Cpu("", rate_range, kUsualWarmUp);
    return fmt::format(kCpuUsage, fmt::arg("workload", Workload()), fmt::arg("labelled", Labelled()),
                       fmt::arg("cpu", terms.of_containers), fmt::arg("pod_cpu", ByPod(terms.of_containers)),
                       fmt::arg("ready", pods_.Ready()), fmt::arg("settled", terms.settled),
                       fmt::arg("range", terms.range)) +
           OnlyMembers();
  }

  std::string Ceiling() const {
    return fmt::format("avg by ({}) (\n  {}\n  {}\n)", Workload(), pods_.Amounts("(requests|limits)", {}), Labelled());
  }

  std::string Current() const { return Count(SpecReplicas(), members_); }
  std::string Ready() const {
    return Count(is_stateful_ ? "kube_statefulset_status_replicas_ready" : "kube_deployment_status_replicas_ready",
                 members_);
  }

  Yaml Bound(int FleetMember::*bound) const {
    std::map<int, std::vector<FleetMember>> by_value;
    for (const FleetMember& member : members_) by_value[member.*bound].push_back(member);
    if (by_value.size() == 1) return by_value.begin()->first;
    std::vector<std::string> terms;
    terms.reserve(by_value.size());
    for (const auto& [value, members] : by_value)
      terms.push_back(fmt::format("{} * group by ({}) ({})", value, Workload(), EachOf(members)));
    return Yaml::Block{fmt::to_string(fmt::join(terms, "\nor "))};
  }

  // Each signal is a share of its own limit.
  std::string Goal() const {
    std::vector<std::string> terms;
    for (const auto& [target, min, max, goal] : members_) {
      const std::string share = goal->below == 1 ? goal->query : fmt::format("{} / {}", goal->query, goal->below);
      terms.push_back(WithLabels(share, {{"namespace", target.name_space}, {label_, target.name}}));
    }
    return fmt::to_string(fmt::join(terms, "\nor "));
  }

 private:
  std::string Workload() const { return "namespace, " + label_; }
  const char* SpecReplicas() const {
    return is_stateful_ ? "kube_statefulset_replicas" : "kube_deployment_spec_replicas";
  }

  std::vector<Matcher> Matchers(std::span<const FleetMember> members) const {
    return {{kRegex, "namespace", NameSpaces(members)}, {kRegex, label_, Names(members)}};
  }

  std::string Count(const char* metric, std::span<const FleetMember> members) const {
    return fmt::format("max by ({}) ({})", Workload(), Selector(metric, Matchers(members)));
  }

  // One selector for each of their namespaces, so that a namesake in another is left out.
  static std::string InEachNamespace(std::span<const FleetMember> members, const auto& selector_of) {
    std::map<std::string, std::vector<FleetMember>> by_name_space;
    for (const FleetMember& member : members) by_name_space[member.target.name_space].push_back(member);
    std::vector<std::string> selectors;
    selectors.reserve(by_name_space.size());
    for (const auto& [name_space, neighbours] : by_name_space) selectors.push_back(selector_of(neighbours));
    return fmt::to_string(fmt::join(selectors, "\n  or "));
  }

  std::string EachOf(std::span<const FleetMember> members) const {
    return InEachNamespace(members,
                           [&](const auto& neighbours) { return Selector(SpecReplicas(), Matchers(neighbours)); });
  }

  // A pod's use outlasts its owner by the range of a rate.
  std::string Owners(std::span<const FleetMember> members) const {
    const std::vector<Matcher> matchers =
        PodsOf(members).With({{kEqual, "owner_kind", is_stateful_ ? "StatefulSet" : "ReplicaSet"},
                              {kRegex, "owner_name", fmt::format("({}){}", Names(members), Hash())}});
    return fmt::format("last_over_time({}[5m])", Selector("kube_pod_owner", matchers));
  }

  const char* Hash() const { return is_stateful_ ? "" : "-[^-]+"; }

  std::string WithWorkload(const std::string& owners) const {
    return fmt::format(R"re(label_replace({}, "{}", "$1", "owner_name", "(.+){}"))re", owners, label_, Hash());
  }

  // These two follow an operand.
  std::string Labelled() const {
    return fmt::format("* on (namespace, pod) group_left ({0}) max by (namespace, pod, {0}) ({1})", label_,
                       WithWorkload(Owners(members_)));
  }
  std::string OnlyMembers() const {
    return fmt::format(
        " and on ({}) {}", Workload(),
        WithWorkload(InEachNamespace(members_, [&](const auto& neighbours) { return Owners(neighbours); })));
  }

  std::span<const FleetMember> members_;
  std::string label_;
  bool is_stateful_;
  PodSeries pods_;
};

}  // namespace

Yaml::Map FleetRuleFor(std::span<const FleetMember> members, Duration rate_range) {
  const FleetWriter writer(members);
  Yaml::Map scale{{"capacity", "auto"}, {"startup", "auto"}};
  if (members.front().goal) scale.emplace_back("goal", Yaml::Map{{"query", Yaml::Block{writer.Goal()}}, {"below", 1}});
  scale.insert(scale.end(), {{"min", writer.Bound(&FleetMember::min)},
                             {"max", writer.Bound(&FleetMember::max)},
                             {"current", writer.Current()},
                             {"ready", writer.Ready()},
                             {"ceiling", Yaml::Block{writer.Ceiling()}}});
  return {{"expr", Yaml::Block{writer.Load(rate_range)}}, {"scale", scale}};
}

}  // namespace foresail
