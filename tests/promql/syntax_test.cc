#include <gtest/gtest.h>

#include "promql/inspect.h"
#include "promql/write.h"

namespace foresail {
namespace {

std::string Rewritten(std::string_view expr) {
  const std::optional<Expr> tree = TryToParse(expr);
  return tree ? WriteExpr(*tree) : "no PromQL";
}

TEST(Syntax, IsWrittenBackWithItsMeaning) {
  const std::pair<const char*, const char*> cases[] = {
      {"a + b * c ^ d ^ e", "a + (b * (c ^ (d ^ e)))"},
      {"a - b - c", "(a - b) - c"},
      {"-a ^ 2 >= BOOL .5e-3", "(-(a ^ 2)) >= bool .5e-3"},
      {"a or b AND c unless d", "a or ((b and c) unless d)"},
      {"a / ON(x,) group_left b", "a / on (x) group_left () b"},
      {"a * ignoring (x) group_right (y) (b + 1)", "a * ignoring (x) group_right (y) (b + 1)"},
      {"SUM(rate(x{a='\"', b!~`\\d`}[1m] offset -5m)) WITHOUT (pod) # why",
       R"(sum without (pod) (rate(x{a="\"", b!~"\\d"}[1m] offset -5m)))"},
      {"max_over_time((a / b)[1h:15s] @ end())", "max_over_time((a / b)[1h:15s] @ end())"},
      {"topk by (a) (3, x)", "topk by (a) (3, x)"},
      {R"(sum by ("k8s.pod") ({"http.requests", "k8s.ns"="a"}))",
       R"(sum by ("k8s.pod") ({__name__="http.requests", "k8s.ns"="a"}))"},
      {R"({__name__="sum"})", R"({__name__="sum"})"},
  };
  for (const auto& [expr, written] : cases) {
    EXPECT_EQ(Rewritten(expr), written);
    EXPECT_EQ(Rewritten(written), written);
  }
}

TEST(Syntax, IsNotMadeUpForOtherText) {
  for (const char* expr :
       {"", "a +", "a b", "sum()", "f(a b)", "a[]", "(a + b)[1m]", "f(a) offset 1m", "a default 0"}) {
    EXPECT_EQ(Rewritten(expr), "no PromQL") << expr;
  }
}

TEST(Syntax, IsNotFollowedDeeperThanTheStackAllows) {
  std::string sum = "a";
  for (int i = 0; i < 5000; ++i) sum += "+a";
  EXPECT_EQ(Rewritten(sum), "no PromQL");
  EXPECT_EQ(Rewritten(std::string(10'000, '-') + "a"), "no PromQL");
}

}  // namespace
}  // namespace foresail
