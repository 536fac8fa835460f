#include "kubernetes/import/backlog.h"

#include <re2/re2.h>

#include <algorithm>
#include <cmath>

#include "promql/compose.h"
#include "promql/inspect.h"
#include "promql/write.h"
#include "series/quantile.h"

namespace foresail {
namespace {

using namespace std::chrono_literals;
using enum Expr::Kind;

bool IsBacklog(const Expr& expr) {
  static const RE2 waits(
      R"((?i)(^|[_:])(lag|backlog|waiting|pending|queued|enqueued_jobs)($|[_:])|queue_?(length|depth|size|ready))"
      R"(|messages(_ready|_unacked|_visible\w*)?$)");
  return expr.kind == kSelector && expr.range.empty() && RE2::PartialMatch(std::string(expr.Metric()), waits);
}

const Expr* FindBacklog(const Expr& expr) {
  if (IsBacklog(expr)) return &expr;
  if (expr.Is(kCall, {"max_over_time", "avg_over_time", "last_over_time"}) && !expr.operands.empty()) {
    Expr instant = expr.operands.front();
    instant.range.clear();
    if (IsBacklog(instant)) return &expr.operands.front();
  }
  for (const Expr& operand : expr.operands) {
    if (const Expr* found = FindBacklog(operand)) return found;
  }
  return nullptr;
}

// Such as sum(x), clamp_min(x, 0) and x or vector(0).
bool KeepsTotal(const Expr& expr) {
  const bool has_default = expr.Is(kBinary, {"or"}) && expr.operands[1].Is(kCall, {"vector"});
  return !expr.operands.empty() && (expr.Is(kAggregation, {"sum"}) || expr.Is(kCall, {"clamp_min"}) || has_default);
}

std::vector<Matcher> Without(std::vector<Matcher> matchers, std::initializer_list<std::string_view> names) {
  std::erase_if(matchers, [&](const Matcher& one) { return std::count(names.begin(), names.end(), one.name()) > 0; });
  return matchers;
}

// The rate of the first of these counters that Prometheus has, and its range.
std::optional<std::string> RateOfFirst(std::initializer_list<std::string> counters, const std::vector<Matcher>& labels,
                                       Lookup& lookup, Duration& range) {
  for (const std::string& counter : counters) {
    std::vector<Matcher> selector = labels;
    selector.emplace_back(Matcher::Type::kEqual, std::string(kMetricNameLabel), counter);
    if (!lookup.MayHave(WriteSelector(selector))) continue;
    range = lookup.RateRange(selector);
    return fmt::format("rate({}[{}])", WriteSelector(selector), FormatDuration(range));
  }
  return std::nullopt;
}

// A partition counts once, however many exporters there are. Its lag is -1 until the group has committed an offset.
QueueSeries KafkaQueue(const Expr& lag, Lookup& lookup) {
  const std::string selector = WriteSelector(lag.matchers);
  QueueSeries queue{fmt::format("sum(max by (topic, partition) (clamp_min({}, 0)))", selector)};
  std::vector<std::string> topics;
  for (const GridSeries& series : lookup.History(fmt::format("count by (topic) ({})", selector), 1h, 5min)) {
    topics.push_back(EscapeRegex(series.labels.Get("topic")));
  }
  if (topics.empty()) return queue;
  std::vector<Matcher> labels = Without(lag.matchers, {kMetricNameLabel, "consumergroup", "group", "topic"});
  labels.emplace_back(Matcher::Type::kRegex, "topic", fmt::format("{}", fmt::join(topics, "|")));
  if (const auto rate = RateOfFirst({"kafka_topic_partition_current_offset", "kafka_partition_latest_offset"}, labels,
                                    lookup, queue.range)) {
    queue.arrivals = fmt::format("sum(max by (topic, partition) ({}))", *rate);
  }
  return queue;
}

QueueSeries RabbitQueue(const Expr& messages, const std::string& prefix, Lookup& lookup) {
  QueueSeries queue{fmt::format("sum(max by (vhost, queue) ({}))", WriteSelector(messages.matchers))};
  if (const auto rate = RateOfFirst({prefix + "messages_published_total", prefix + "exchange_messages_published_total"},
                                    Without(messages.matchers, {kMetricNameLabel}), lookup, queue.range)) {
    queue.arrivals = fmt::format("sum({})", *rate);
  }
  return queue;
}

}  // namespace

std::optional<Expr> BacklogIn(std::string_view expr) {
  const Expr tree = TryToParse(expr).value_or(Expr{});
  const Expr* backlog = FindBacklog(tree);
  return backlog ? std::optional(*backlog) : std::nullopt;
}

std::optional<QueueSeries> QueueBehind(std::string_view expr, Lookup& lookup) {
  const Expr tree = TryToParse(expr).value_or(Expr{});
  const Expr* inner = &tree;
  while (KeepsTotal(*inner)) inner = &inner->operands.front();
  if (!IsBacklog(*inner)) return std::nullopt;
  const std::string name(inner->Metric());
  if (RE2::FullMatch(name, "kafka_consumergroup_(group_)?lag(_sum)?")) return KafkaQueue(*inner, lookup);
  std::string prefix;
  if (!RE2::FullMatch(name, "(rabbitmq_(?:detailed_)?queue_)messages(?:_ready)?", &prefix)) return std::nullopt;
  return RabbitQueue(*inner, prefix, lookup);
}

// What was handled is what arrived, less what the queue grew by. A high quantile leaves out a purge.
std::optional<double> MeasurePace(const QueueSeries& queue, const std::string& ready_replicas, Lookup& lookup) {
  constexpr Duration kSpan = 48h;
  constexpr std::size_t kFewestSamples = 20;
  constexpr double kBusiest = 0.99;
  if (!queue.arrivals) return std::nullopt;
  // Consumers are seldom flat out for long, so look as closely as the scrapes allow.
  const Duration step = std::max<Duration>(1min, queue.range * 2 / 5);
  const TimeGrid grid{WallClock() - kSpan, step, kSpan / step};
  const auto read = [&](const std::string& expr) {
    std::vector<GridSeries> found = lookup.Read(expr, grid);
    return found.empty() ? std::vector<double>{} : std::move(found.front().values);
  };
  const std::vector<double> arrivals = read(*queue.arrivals);
  const std::vector<double> length = read(queue.length);
  const std::vector<double> ready = read(fmt::format("max({})", ready_replicas));
  std::vector<double> paces;
  for (std::size_t i = 1; i < std::min({arrivals.size(), length.size(), ready.size()}); ++i) {
    const double pace = (arrivals[i] - (length[i] - length[i - 1]) / Seconds(step)) / std::max(ready[i], ready[i - 1]);
    if (std::isfinite(pace) && pace > 0) paces.push_back(pace);
  }
  if (paces.size() < kFewestSamples) return std::nullopt;
  return Quantile(paces, kBusiest);
}

}  // namespace foresail
