#include "promql/inspect.h"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "promql/local_expr.h"
#include "tests/support/refusal.h"

namespace foresail {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;

LocalExpr Parse(std::string_view expr) { return ParseLocalExpr(Tokenize(expr)).value(); }

TEST(Matcher, HasFourTypesAndAnchorsItsRegex) {
  using enum Matcher::Type;
  const struct {
    Matcher::Type type;
    bool matches;
    const char* pattern;
    const char* value;
  } cases[] = {
      {kEqual, true, "a.", "a."},      {kEqual, false, "a.", "ab"}, {kNotEqual, true, "a", ""},
      {kNotEqual, false, "", ""},      {kRegex, true, "a|b", "b"},  {kRegex, false, "a|b", "ab"},
      {kRegex, true, "a.b", "a\nb"},   {kRegex, false, ".+", ""},   {kNotRegex, true, "a.*", "ba"},
      {kNotRegex, false, "a.*", "ab"},
  };
  for (const auto& c : cases)
    EXPECT_EQ(Matcher(c.type, "pod", c.pattern).Matches(c.value), c.matches) << c.pattern << " on " << c.value;
}

TEST(IsLocalExpr, CoversSelectorsRatesAndFourAggregations) {
  for (const char* expr :
       {"up", "job:load:rate1m", "rate", "up{}", R"({job="a",})", R"({"http.requests", "k8s.pod"='a'})",
        "increase(x[1h30m]) # why", "SUM BY (a,) (x)", "(avg((rate(x[1m]))) without ())"}) {
    EXPECT_TRUE(IsLocalExpr(expr)) << expr;
  }
  for (const char* expr : {"",
                           "1",
                           "NaN",
                           "-x",
                           "x + y",
                           "x offset 1m",
                           "x @ 5",
                           "irate(x[1m])",
                           "RATE(x[1m])",
                           "count(x)",
                           "sum(sum(x))",
                           "sum by (a) (x) by (b)",
                           "rate(x[5m:1m])",
                           "rate(x[300])",
                           "rate(x)",
                           "x{",
                           R"(rate({__name__=~"a|b"}[1m]))",
                           R"({job=~".*"})",
                           R"(x{__name__="y"})",
                           R"(x{a="1" b="2"})"}) {
    EXPECT_FALSE(IsLocalExpr(expr)) << expr;
  }
}

TEST(ParseLocalExpr, ReadsEveryPart) {
  const LocalExpr expr =
      Parse(R"(max(increase(x{a!~`\d`, b='\'\x41\101\u00e9\u20ac\U0001F600\n'}[90s])) without (c, d))");
  EXPECT_EQ(expr.aggregation, LocalExpr::Aggregation::kMax);
  EXPECT_EQ(expr.function, RangeFunction::kIncrease);
  EXPECT_EQ(expr.range, 90s);
  EXPECT_TRUE(expr.grouping.without);
  EXPECT_THAT(expr.grouping.labels, ElementsAre("c", "d"));
  Labels labels{{"__name__", "x"}, {"b", "'AAé€😀\n"}};
  EXPECT_TRUE(MatchesAll(expr.matchers, labels));
  labels.Set("a", "7");
  EXPECT_FALSE(MatchesAll(expr.matchers, labels));
}

RC_GTEST_PROP(ParseLocalExpr, ReadsBackAnyQuotedValue, (const std::string& value)) {
  RC_ASSERT(Parse("x{a=" + QuotePromql(value) + "}").matchers.back().value() == value);
}

TEST(CheckExpr, NamesTheCauseAndTheRemedy) {
  const std::pair<std::string, const char*> cases[] = {
      {" # nothing", "is empty; write"},
      {"sum(x", "a ( is never closed; add the )"},
      {"x)", "a ) closes nothing; remove it"},
      {"rate(x[1m)]", "found ) where ] is due"},
      {R"(x{a="b})", "string is never closed"},
      {R"(x{a=~"\d"})", "double the backslash"},
      {R"(x{a="\x4)", "not a valid escape"},
      {R"(2 * x{a=~"("})", "regex for a is not valid: missing )"},
      {"rate(x[5min])", "\"5min\" is not a duration"},
      {"rate(x[0s])", "range of zero"},
      {"x[5m]", "bare range vector"},
      {"(rate(x[1m])[1h:1m])", "bare range vector"},
      {std::string(20'000, 'x'), "limit of 16 KiB"},
      {std::string(65, '(') + "x" + std::string(65, ')'), "nested over 64 deep"},
      {"1 + sum(foresail_forecast{bound='p50', source = 'foresail'})", "our own forecasts"},
  };
  for (const auto& c : cases) EXPECT_THAT(RefusalOf([&] { CheckExpr(c.first); }), HasSubstr(c.second));
}

TEST(CheckExpr, LeavesTheRestToTheServer) {
  for (const char* expr :
       {"42", ".5e-3", R"(x{source!="foresail", a="(["})", "x # source=\"foresail\" (",
        "max_over_time((a / on (b) group_left c)[1h:])", "rate(x[300])", "quantile_over_time(0.9, (x[5m]))"}) {
    EXPECT_NO_THROW(CheckExpr(expr)) << expr;
  }
}

}  // namespace
}  // namespace foresail
