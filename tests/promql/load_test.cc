#include "promql/load.h"

#include <gmock/gmock.h>

#include "promql/terms.h"
#include "promql/total.h"
#include "promql/write.h"

namespace foresail {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

TEST(RateWindow, CountsOnlyRangesThatMakeTheLoadReadLow) {
  const std::pair<const char*, std::optional<Duration>> cases[] = {
      {"sum(rate(a[1m])) + sum(increase(b[ 2m30s ] offset 1d))", 150s},
      {"rate(a[90])", 90s},
      {R"(rate(a{b="[9h]"}[1m]) # [8h])", 1min},
      {"max_over_time(rate(a[1m])[1h:15s])", 1min},
      {"sum(rate(a[2m]) and on (pod) max_over_time(ready[1h]) == 1)", 2min},
      {"sum(rate(a[1m])) / avg(rate(b[1h]))", 1min},
      {"sum_over_time(rate(a[1m])[10m:])", 11min},
      {"min_over_time(rate(a[1m])[10m:])", 11min},
      {"count_over_time(a[5m])", 5min},
      {"max_over_time(queue[1h])", std::nullopt},
      {"sum(avg_over_time(queue[1h]))", std::nullopt},
      {"rate(a[1m", std::nullopt},
  };
  for (const auto& [expr, window] : cases) EXPECT_EQ(RateWindowOf(expr), window) << expr;
}

TEST(Echo, IsAsLongAsAllTheRangesAroundASample) {
  EXPECT_EQ(EchoOf("sum(queue)"), 0s);
  EXPECT_EQ(EchoOf("max_over_time(rate(a[1m])[5m:]) + rate(b[2m])"), 6min);
}

TEST(Feeds, AreTheRatedSelectorsWithTheLabelsThatReachTheLoad) {
  const std::pair<const char*, const char*> cases[] = {
      {R"(sum by (app) (rate(a{x="1"}[1m])))", R"(1m by (app) (a{x="1"});)"},
      {"sum without (pod) (max without (replica) (queue))", "0s without (pod, replica) (queue);"},
      {"sum by (ns, app) (rate(a[2m]) * on (pod) group_left (app) owner)", "2m by (ns, app) (a);"},
      {"sum by (app, ns) (sum by (app, pod) (irate(a[1m])))", "1m by (app) (a);"},
      {R"re(sum by (app) (label_replace(rate(a[1m]), "app", "$1", "pod", "(.*)-.*")))re", "1m(a);"},
      {"sum(rate(a[1m])) + sum(rate(a[1m])) + sum(rate(b[5m]))", "1m(a);5m(b);"},
      {"sum(rate(a[1m] offset 2m))", ""},
      {"vector(1)", ""},
  };
  for (const auto& [expr, expected] : cases) {
    std::string found;
    for (const Feed& feed : FeedsOf(expr)) {
      found += WriteAggregation(FormatDuration(feed.range), feed.grouping, WriteSelector(feed.matchers)) + ";";
    }
    EXPECT_EQ(found, expected) << expr;
  }
}

TEST(CountTerms, CountsWhereTheLoadSumsAndKeepsItsLabels) {
  const std::pair<const char*, const char*> cases[] = {
      {"sum by (app) (rate(a[1m]))", "count by (app) (rate(a[1m]) and ignoring (__type__, __unit__) a)"},
      {"ceil(2 * sum(queue > 0)) / 60", "count(queue)"},
      {"sum(a) + sum(b) or vector(0)", "(count(a) + count(b)) or vector(0)"},
      {"max by (app) (sum by (app, replica) (a))", "max by (app) (count by (app, replica) (a))"},
      {"sum by (pod) (a) * on (pod) group_left (app) b", "count by (pod) (a) * on (pod) group_left (app) (b ^ 0)"},
      {"rate(a[1m])", ""},
      {"max(queue)", ""},
  };
  for (const auto& [load, terms] : cases) {
    EXPECT_EQ(CountTerms(load).expr, terms);
    EXPECT_EQ(CountTerms(load).problem, "") << load;
  }
}

TEST(CountTerms, SaysWhyItCannot) {
  EXPECT_THAT(CountTerms("app:requests:rate2m").problem, HasSubstr("a recording rule has added them up"));
  EXPECT_THAT(CountTerms("max_over_time(sum(a)[5m:])").problem, HasSubstr("a sum is inside max_over_time"));
  EXPECT_THAT(CountTerms("sum(a) default 0").problem, HasSubstr("not PromQL that Foresail can parse"));
}

TEST(CheckTotal, NamesWhatIsNoTotal) {
  const std::pair<const char*, const char*> cases[] = {
      {"avg by (app) (rate(requests_total[1m]))", "a mean"},
      {"100 * avg(sum by (pod) (rate(requests_total[1m])))", "a mean"},
      {"avg(sum without (code) (rate(requests_total[1m])))", "a mean"},
      {"sum(messages) / sum(rabbitmq_queue_consumers)", "a ratio"},
      {"sum(rate(requests_total[1m])) / count(up == 1) or vector(0)", "a ratio"},
      {"sum by (app) (queue) / on (app) clamp_min(max by (app) (kube_deployment_spec_replicas), 1)", "a ratio"},
      {"rate(latency_seconds_sum[1m]) / rate(latency_seconds_count[1m])", "a ratio"},
      {"histogram_quantile(0.9, sum by (le) (rate(latency_bucket[2m])))", "a quantile"},
      {R"(max(latency{quantile="0.99"}))", "a quantile"},
      {"sum(requests_total)", "the counter requests_total"},
      {"sum(latency_seconds_count) * 60", "the counter latency_seconds_count"},
  };
  for (const auto& [expr, what] : cases) EXPECT_THAT(CheckTotal(expr).problem, HasSubstr(what)) << expr;
}

TEST(CheckTotal, LetsTotalsPass) {
  for (const char* expr : {
           "sum by (app) (rate(requests_total[1m])) / 60",
           "max(rabbitmq_queue_messages)",
           "sum(busy_workers) / max(max_workers)",
           "sum(avg by (pod) (rate(requests_total[1m])))",
           "avg(sum by (prometheus_replica) (rate(requests_total[1m])))",
           "avg(rate(requests_total[1m])) * count(up)",
           "sum(rate(cpu_total[2m])) / avg(sum by (pod) (cpu_requests))",
           "sum(rate(cpu_total[2m]) / on (pod) sum by (pod) (cpu_requests))",
           "sum(produced_total) - sum(consumed_total)",
           "sum(queue and requests_total)",
           "count(jobs_total)",
           "sum(last_over_time(connections_total[5m]))",
           "sum(message_count)",
           "no PromQL at all",
       }) {
    EXPECT_EQ(CheckTotal(expr).problem, "") << expr;
  }
}

}  // namespace
}  // namespace foresail
