#include "kubernetes/discovery/goal.h"

#include <cmath>

#include "promql/compose.h"
#include "scaling/queueing/notation.h"
#include "series/quantile.h"

namespace foresail {
namespace {

using namespace std::chrono_literals;
using enum Matcher::Type;

constexpr double kUsualShareOfTime = 0.9;
constexpr double kRoomForLatency = 1.5;
constexpr double kRoomForErrors = 2;
constexpr double kFewestErrorsToAllow = 0.01;
constexpr std::array kStatusLabels{
    "code", "status", "status_code", "response_code", "http_response_status_code", "http_status_code"};

// A histogram of requests' times, and how to pick a workload's.
struct Histogram {
  std::string name;
  double seconds_per_unit;
  std::vector<Matcher> matchers;
};

// The application's own come first. An ingress knows only the Service, which mostly has the workload's name.
std::vector<Histogram> HistogramsOf(const ScaleTarget& target, const PodQueries& pods) {
  const auto service = [&](const std::string& prefix, const std::string& name_prefix) {
    return std::vector<Matcher>{{kEqual, prefix + "namespace", target.name_space},
                                {kEqual, name_prefix + "service", target.name}};
  };
  const PodSeries own{pods.matchers()};
  return {{"http_request_duration_seconds", 1, own.matchers},
          {"http_server_request_duration_seconds", 1, own.matchers},
          {"http_server_request_duration_seconds", 1, {{kEqual, "job", target.name_space + '/' + target.name}}},
          {"http_server_duration_milliseconds", 0.001, own.matchers},
          {"istio_request_duration_milliseconds",
           0.001,
           {{kEqual, "reporter", "destination"},
            {kEqual, "destination_workload_namespace", target.name_space},
            {kEqual, "destination_workload", target.name}}},
          {"response_latency_ms", 0.001, own.With({{kEqual, "direction", "inbound"}})},
          {"nginx_ingress_controller_response_duration_seconds", 1, service("exported_", "exported_")},
          {"nginx_ingress_controller_response_duration_seconds", 1, service("exported_", "")},
          {"nginx_ingress_controller_response_duration_seconds", 1, service("", "")}};
}

std::optional<double> UsualPeakOf(const std::string& expr, Lookup& lookup) {
  std::vector<GridSeries> found = lookup.History(expr, 48h, 10min);
  if (found.empty()) return std::nullopt;
  std::erase_if(found.front().values, [](double value) { return !std::isfinite(value); });
  return found.front().values.empty() ? std::nullopt : std::optional(Quantile(found.front().values, kUsualShareOfTime));
}

double ToTwoDigits(double value) { return std::stod(fmt::format("{:.2g}", value)); }

std::optional<ProposedGoal> GoalFrom(const Histogram& histogram, Lookup& lookup) {
  std::vector<Matcher> counters = histogram.matchers;
  counters.emplace_back(kEqual, std::string(kMetricNameLabel), histogram.name + "_count");
  if (!lookup.MayHave(Selector("", counters))) return std::nullopt;
  const std::string range = FormatDuration(std::max<Duration>(lookup.RateRange(counters), 2min));
  const auto per_request = [&](const std::string& suffix, const std::vector<Matcher>& matchers) {
    return fmt::format("sum(rate({0}[{2}])) / sum(rate({1}[{2}]))", Selector(histogram.name + suffix, matchers),
                       Selector("", counters), range);
  };
  const std::string latency = per_request("_sum", histogram.matchers);
  const std::optional<double> usual = UsualPeakOf(latency, lookup);
  if (usual.value_or(0) <= 0) return std::nullopt;
  const double limit = ToTwoDigits(kRoomForLatency * *usual);
  ProposedGoal goal{latency, limit, "a mean latency under " + FormatLatency(limit * histogram.seconds_per_unit)};

  // Replicas that shed load answer quickly.
  const std::string by_status =
      fmt::format("count by ({}) ({})", fmt::join(kStatusLabels, ", "), Selector("", counters));
  const std::vector<GridSeries> statuses = lookup.History(by_status, 6h, 15min);
  if (!statuses.empty() && !statuses.back().labels.empty()) {
    const std::string errors = per_request(
        "_count", PodSeries{histogram.matchers}.With({{kRegex, statuses.back().labels.begin()->name, "5.."}}));
    const double share = ToTwoDigits(
        std::max(kFewestErrorsToAllow, kRoomForErrors * UsualPeakOf(errors + " or vector(0)", lookup).value_or(0)));
    goal.query =
        fmt::format("max(\n  {}\n  or {}\n)", WithLabels(fmt::format("{} / {}", latency, limit), {{"goal", "latency"}}),
                    WithLabels(fmt::format("{} / {}", errors, share), {{"goal", "errors"}}));
    goal.below = 1;
    goal.description += fmt::format(" and under {:g}% of errors", 100 * share);
  }
  goal.description += ", by " + histogram.name;
  return goal;
}

}  // namespace

std::optional<ProposedGoal> ProposeGoal(const ScaleTarget& target, const PodQueries& pods, Lookup& lookup) {
  for (const Histogram& histogram : HistogramsOf(target, pods)) {
    if (std::optional<ProposedGoal> goal = GoalFrom(histogram, lookup)) return goal;
  }
  return std::nullopt;
}

}  // namespace foresail
