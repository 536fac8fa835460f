#pragma once

#include <string_view>

#include "promql/shape.h"

namespace foresail {

// A queue is measured at its broker, so the labels that a scrape adds to its series name the broker, not a consumer.
struct QueueSigns {
  bool broker_metrics = false;  // Every metric is named after a broker.
  bool queue_label = false;     // A label names a queue, a topic or the like.
  LabelNames written;           // The labels that the expression sets itself, which are no scrape's.
};

// `labels` are those that the expression's series are known to have.
QueueSigns QueueSignsOf(std::string_view expr, const LabelNames& labels);

}  // namespace foresail
