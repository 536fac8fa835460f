#include "promql/compose.h"

#include <gtest/gtest.h>

namespace foresail {
namespace {

TEST(ShapeOf, KnowsTheLabelsOnlyWhereAggregationsSettleThem) {
  const struct {
    const char* expr;
    std::optional<LabelNames> labels;
  } cases[] = {
      {"sum by (a, b) (rate(x[1m]))", LabelNames{"a", "b"}},
      {"SUM(x offset 1h) BY (a,)", LabelNames{"a"}},
      {"2 * ceil(sum by (a) (x)) + max by (a) (y and on (b) z)", LabelNames{"a"}},
      {"max_over_time(sum by (a) (x)[5m:1m]) / scalar(y)", LabelNames{"a"}},
      {"sum(sum by (a) (x)) or vector(0)", LabelNames{}},
      {"x", std::nullopt},
      {"sum without (a) (x)", std::nullopt},
      {"sum by (a) (x) or sum by (b) (y)", std::nullopt},
      {"sum by (a) (x) * on (a) group_left (b) y", std::nullopt},
      {R"-(label_replace(sum by (a) (x), "b", "$1", "a", "(.*)"))-", LabelNames{"a", "b"}},
  };
  for (const auto& c : cases) EXPECT_EQ(ShapeOf(c.expr).labels, c.labels) << c.expr;
}

TEST(ShapeOf, PinsWhatEverySelectorDemands) {
  EXPECT_EQ(ShapeOf(R"(x{a="1", b=~"2", c!="3"})").pinned, (Labels{{"a", "1"}}));
  EXPECT_EQ(ShapeOf(R"(x{a="1", b="2"} and on (pod) y{a="1", b="3"})").pinned, (Labels{{"a", "1"}}));
  EXPECT_EQ(ShapeOf(R"(x{a="1"} or y)").pinned, Labels{});
  EXPECT_EQ(ShapeOf(R"(y or x{a="1"})").pinned, Labels{});
  EXPECT_EQ(ShapeOf(R"(label_replace(x{a="1"}, "b", "2", "", ""))").pinned, (Labels{{"a", "1"}, {"b", "2"}}));
  EXPECT_EQ(ShapeOf(R"-(label_replace(x{a="1"}, "a", "$1", "b", "(.*)"))-").pinned, Labels{});
}

TEST(Operand, IsAlwaysAVectorAndEndsItsComment) {
  EXPECT_EQ(Operand("2 * scalar(sum(x))"), "vector(2 * scalar(sum(x)))");
  EXPECT_EQ(Operand("vector(2)"), "(vector(2))");
  EXPECT_EQ(Operand("x or y # both"), "(x or y # both\n)");
}

TEST(Narrow, AddsMatchersWhereTheLabelComesFromTheSelector) {
  const Selection web{{"app", "web"}};
  EXPECT_EQ(Narrow("sum(rate(x{code=~'2..'}[90s])) by (app)", web),
            R"(sum by (app) (rate(x{code=~"2..", app="web"}[1m30s])))");
  EXPECT_EQ(Narrow("max without (pod) (x)", web), R"(max without (pod) (x{app="web"}))");
  EXPECT_EQ(Narrow(R"(x{app="web"})", web), R"(x{app="web"})");
  EXPECT_EQ(Narrow(R"({__name__="sum"})", web), R"({__name__="sum", app="web"})");
  EXPECT_EQ(Narrow("x", {{"k8s.app", "a\"b"}}), R"(x{"k8s.app"="a\"b"})");
}

TEST(Narrow, FiltersTheResultOfAnythingElse) {
  EXPECT_EQ(Narrow("x + y", {{"app", "$1"}}),
            R"(((x + y) and on (app) label_replace(vector(1), "app", "$$1", "", "")))");
  EXPECT_EQ(Narrow("sum(x)", {{"app", "web"}}),
            R"((sum(x) and on (app) label_replace(vector(1), "app", "web", "", "")))");
}

}  // namespace
}  // namespace foresail
