#include "kubernetes/import/named_series.h"

#include <re2/re2.h>

#include <algorithm>

#include "kubernetes/import/backlog.h"
#include "promql/compose.h"
#include "series/error.h"

namespace foresail {
namespace {

using enum Matcher::Type;
using Selectors = std::vector<std::vector<Matcher>>;

// On GKE a metric is prometheus.googleapis.com|NAME|TYPE, and its labels have a prefix. Gives the type, if it says.
std::string UndoGoogleNames(NamedMetric& metric) {
  std::string type;
  const std::string name = metric.name;
  if (!RE2::FullMatch(name, R"((?:prometheus|custom)\.googleapis\.com\|([^|]+)(?:\|(.+))?)", &metric.name, &type)) {
    return "";
  }
  for (Matcher& matcher : metric.matchers) {
    std::string label = matcher.name();
    RE2::Replace(&label, "^(metric|resource)_labels_", "");
    matcher = {matcher.type(), label, matcher.value()};
  }
  return type;
}

// prometheus-adapter drops _total or _seconds_total from a counter's name, and by custom users add _per_second. The
// likeliest comes first.
std::vector<std::string> SeriesNames(const std::string& metric) {
  const std::string name = ClassicName(metric);
  std::string stem = name;
  if (RE2::Replace(&stem, "_per_second$", "")) return {stem + "_total", name, stem, stem + "_count"};
  return {name, name + "_total", name + "_seconds_total"};
}

// A scrape moves the namespace that a series names to exported_namespace. An external metric may have none.
Selectors Scopes(const NamedMetric& metric, const ScaleTarget& target, const PodQueries& pods, bool can_look) {
  if (metric.scope == NamedMetric::Scope::kPods) return {pods.matchers()};
  const bool is_external = metric.scope == NamedMetric::Scope::kExternal;
  const bool has_namespace = std::any_of(metric.matchers.begin(), metric.matchers.end(),
                                         [](const Matcher& matcher) { return matcher.name().ends_with("namespace"); });
  if (is_external && (has_namespace || !can_look)) return {{}};
  Selectors scopes{{{kEqual, "namespace", target.name_space}}, {{kEqual, "exported_namespace", target.name_space}}};
  if (is_external) scopes.emplace_back();
  return scopes;
}

// Whatever its name, a counter keeps changing and hardly ever falls.
bool BehavesAsCounter(const std::string& selector, Lookup& lookup) {
  constexpr double kFewestChanges = 10;
  constexpr double kMostResetsPerChange = 0.02;
  const auto count = [&](std::string_view events) {
    return lookup.ValueNow(fmt::format("sum({}({}[3h]))", events, selector)).value_or(0);
  };
  const double changes = count("changes");
  return changes >= kFewestChanges && count("resets") <= kMostResetsPerChange * changes;
}

}  // namespace

std::string FindSeries(NamedMetric metric, const ScaleTarget& target, const PodQueries& pods, Lookup& lookup) {
  const std::string type = UndoGoogleNames(metric);
  if (metric.name.find_first_of("|@") != std::string::npos) {
    throw InputError("it comes from a service other than Prometheus; export it, and write a rule with that as expr");
  }
  const std::vector<std::string> names = SeriesNames(metric.name);
  for (const std::string& name : names) {
    for (std::vector<Matcher> matchers : Scopes(metric, target, pods, lookup.has_server())) {
      matchers.insert(matchers.end(), metric.matchers.begin(), metric.matchers.end());
      std::string selector = Selector(name, matchers);
      if (!lookup.MayHave(selector)) continue;
      const bool is_counter = name.ends_with("_total") || type.ends_with("counter") ||
                              (type != "gauge" && !BacklogIn(selector) && BehavesAsCounter(selector, lookup));
      if (!is_counter) return selector;
      matchers.emplace_back(kEqual, std::string(kMetricNameLabel), name);
      return fmt::format("rate({}[{}])", selector, FormatDuration(lookup.RateRange(matchers)));
    }
  }
  throw InputError(fmt::format(
      "Prometheus has no recent series for it named {}; write a rule whose expr is the query of your adapter's rule",
      fmt::join(names, " or ")));
}

}  // namespace foresail
