#pragma once

#include <optional>
#include <string>

#include "kubernetes/import/lookup.h"
#include "promql/syntax.h"

// A backlog is work that waits, such as a consumer's lag. It shrinks as replicas are added, so it is no load.
namespace foresail {

// The selector in `expr` that is named like a backlog, if there is one.
std::optional<Expr> BacklogIn(std::string_view expr);

// Two totals with no labels.
struct QueueSeries {
  std::string length;
  std::optional<std::string> arrivals;  // A second. Nothing if Prometheus does not have them.
  Duration range{};                     // Of their rate.
};

// Nothing unless `expr` is the plain sum of a backlog of Kafka or RabbitMQ.
std::optional<QueueSeries> QueueBehind(std::string_view expr, Lookup& lookup);

// The messages a second that one consumer has been seen to handle at its busiest. Nothing without enough history.
std::optional<double> MeasurePace(const QueueSeries& queue, const std::string& ready_replicas, Lookup& lookup);

}  // namespace foresail
