#include "kubernetes/manifests/broker.h"

#include <re2/re2.h>

#include "promql/inspect.h"

namespace foresail {
namespace {

using enum Expr::Kind;

bool IsQueueLabel(const std::string& name) {
  static const RE2 queue("(queue|topic|subscription|stream|consumer)(_?(name|id|group))?");
  return RE2::FullMatch(name, queue);
}

bool IsBrokersMetric(std::string_view name) {
  static const RE2 broker(
      "^(activemq|artemis|aws_sqs|azure_servicebus|beanstalkd|gnatsd|jetstream|kafka|kminion|nats|nsq|pulsar|rabbitmq|"
      "redpanda|rocketmq|stackdriver_pubsub|redis_(key_size|stream))");
  return RE2::PartialMatch(std::string(name), broker);
}

void Visit(const Expr& expr, const auto& visitor) {
  visitor(expr);
  for (const Expr& operand : expr.operands) Visit(operand, visitor);
}

}  // namespace

QueueSigns QueueSignsOf(std::string_view expr, const LabelNames& labels) {
  QueueSigns signs{.queue_label = std::any_of(labels.begin(), labels.end(), IsQueueLabel)};
  int selectors = 0;
  int brokers = 0;
  Visit(TryToParse(expr).value_or(Expr{}), [&](const Expr& part) {
    if (part.Is(kCall, {"label_replace", "label_join"}) && part.operands.size() > 1) {
      signs.written.insert(part.operands[1].text);
    }
    if (part.kind != kSelector) return;
    ++selectors;
    if (IsBrokersMetric(part.Metric())) ++brokers;
    for (const Matcher& matcher : part.matchers) signs.queue_label = signs.queue_label || IsQueueLabel(matcher.name());
  });
  signs.broker_metrics = brokers > 0 && brokers == selectors;
  return signs;
}

}  // namespace foresail
