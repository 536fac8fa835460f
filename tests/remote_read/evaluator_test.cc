#include "remote_read/evaluator.h"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <cmath>

#include "remote_read/arrivals.h"
#include "tests/remote_read/wire_encoder.h"

// The end-to-end tests compare with a real Prometheus 2.42. The figures for later versions are worked out here.

namespace foresail {
namespace {

using namespace std::chrono_literals;
using testing::DoubleEq;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsNan;

constexpr Dialect kVersion242{false, false};
constexpr Dialect kVersion251{true, false};
constexpr Dialect kVersion3{true, true};
constexpr double kStale = std::bit_cast<double>(kStaleMarkerBits);

using Input = std::vector<std::pair<int, double>>;  // Seconds and values.

GridResult Evaluate(std::string_view text, Dialect dialect, const std::vector<Input>& inputs, const TimeGrid& grid) {
  const LocalExpr expr = ParseLocalExpr(Tokenize(text)).value();
  Evaluator evaluator(expr, dialect, 5min, grid, 1);
  for (const Input& input : inputs) {
    std::vector<Sample> samples;
    for (const auto& [seconds, value] : input) samples.push_back({Timestamp{seconds * 1s}, value});
    evaluator.Add({}, samples);
  }
  return std::move(evaluator).Finish();
}

std::vector<double> Values(std::string_view text, Dialect dialect, const std::vector<Input>& inputs, Duration start,
                           int count = 1) {
  const std::vector<GridSeries> series = Evaluate(text, dialect, inputs, {Timestamp{start}, 1min, count}).Series();
  return series.empty() ? std::vector<double>{} : series.front().values;
}

TEST(Evaluator, LooksBackFiveMinutesWhoseEdgeVersion3LeavesOut) {
  EXPECT_THAT(Values("x", kVersion242, {{{0, 7}}}, 4min, 3), ElementsAre(7, 7, IsNan()));
  EXPECT_THAT(Values("x", kVersion3, {{{0, 7}}}, 4min, 3), ElementsAre(7, IsNan(), IsNan()));
}

TEST(Evaluator, LeavesOutTheLeftEdgeOfARangeInVersion3) {
  const Input counter{{0, 100}, {30, 190}, {60, 220}};
  EXPECT_THAT(Values("increase(x[1m])", kVersion251, {counter}, 1min), ElementsAre(DoubleEq(120)));
  EXPECT_THAT(Values("increase(x[1m])", kVersion3, {counter}, 1min), ElementsAre(DoubleEq(60)));
  EXPECT_THAT(Values("increase(x[30s])", kVersion3, {counter}, 1min), IsEmpty());
}

TEST(Evaluator, ReachesBackToZeroOrHalfAnIntervalByVersion) {
  // At 1 a second, zero lies 8 s before the first sample, and half an interval is 5 s.
  const Input young{{40, 8}, {50, 18}, {60, 28}};
  EXPECT_THAT(Values("increase(x[1m])", kVersion242, {young}, 1min), ElementsAre(DoubleEq(28)));
  EXPECT_THAT(Values("increase(x[1m])", kVersion251, {young}, 1min), ElementsAre(DoubleEq(25)));
  EXPECT_THAT(Values("increase(x[1m])", kVersion3, {{{40, 2}, {50, 12}, {60, 22}}}, 1min), ElementsAre(DoubleEq(22)));
}

TEST(Evaluator, CountsOnOverResetsAndStaleMarkers) {
  const Input restarting{{0, 100}, {15, 130}, {20, kStale}, {30, 30}, {45, 60}, {60, 30}};
  EXPECT_THAT(Values("rate(x[1m])", kVersion242, {restarting}, 1min), ElementsAre(DoubleEq(2)));
}

TEST(Evaluator, TellsANanFromAnEndedSeries) {
  const std::vector<Input> inputs{{{0, 2}, {60, NAN}, {120, kStale}}, {{0, 4}}};
  EXPECT_THAT(Values("sum(x)", kVersion3, inputs, 0s, 3), ElementsAre(6, IsNan(), 4));
  EXPECT_THAT(Values("avg(x)", kVersion3, inputs, 0s, 3), ElementsAre(3, IsNan(), 4));
  EXPECT_THAT(Values("min(x)", kVersion3, inputs, 0s, 3), ElementsAre(2, 4, 4));
  EXPECT_THAT(Values("max(x)", kVersion3, {inputs[1], inputs[0]}, 0s, 3), ElementsAre(4, 4, 4));
  EXPECT_THAT(Values("x", kVersion3, {{{0, NAN}}}, 0s, 3), IsEmpty());
}

RC_GTEST_PROP(Evaluator, GivesTheSameHoweverTheGridIsSliced, (const std::vector<std::uint8_t>& noise, bool latest)) {
  Input input;
  int time = 0;
  for (const std::uint8_t n : noise) input.emplace_back(time += 1 + n % 40, n % 11 == 0 ? kStale : n);
  const char* expr = *rc::gen::element<const char*>("x", "rate(x[1m])");
  const auto read = [&](std::int64_t slice_count) {
    std::vector<double> values;
    const auto evaluate = [&](const TimeGrid& grid) {
      return Evaluate(expr, latest ? kVersion3 : kVersion242, {input}, grid);
    };
    for (const GridSeries& series : ReadInSlices({expr, {Timestamp{}, 10s, 200}, 1}, slice_count, evaluate))
      values = series.values;
    for (double& value : values) value = std::isnan(value) ? -1 : value;
    return values;
  };
  RC_ASSERT(read(*rc::gen::inRange(1, 50)) == read(200));
}

TEST(GridResult, RefusesAHugeGridBeforeItAllocates) {
  GridResult result({Timestamp{}, 1s, std::int64_t{1} << 40}, 1);
  EXPECT_THAT(FailureOf([&] { result.Row({}); }), HasSubstr("over 100000000 values"));
}

TEST(Formula, DropsTheTypeAndUnitWithTheNameAsTheServerDoes) {
  const LocalExpr expr = ParseLocalFormula(Tokenize("2 * queue")).value();
  Evaluator evaluator(expr, {}, 5min, {Timestamp{}, 1s, 1}, 1);
  std::vector<Sample> samples{{Timestamp{}, 3}};
  evaluator.Add({{"__name__", "queue"}, {"__type__", "gauge"}, {"__unit__", "jobs"}, {"app", "web"}}, samples);
  const GridSeries doubled = std::move(evaluator).Finish().Series().at(0);
  EXPECT_EQ(doubled.labels.ToString(), R"({app="web"})");
  EXPECT_EQ(doubled.values.at(0), 6);
}

TEST(Arrivals, NeitherAMissedScrapeNorAnEarlyOneChangesTheSpacing) {
  const auto spacing_of = [](std::initializer_list<int> seconds) {
    std::vector<Sample> samples;
    for (const int second : seconds) samples.push_back({Timestamp{std::chrono::seconds(second)}, 1});
    const ArrivalsQuery query{.max_series = 1};
    ArrivalsTally tally(query, 5min);
    tally.Add({}, samples);
    return Seconds(*std::move(tally).Finish().at(0).spacing);
  };
  EXPECT_EQ(spacing_of({0, 60, 180}), 60);
  EXPECT_EQ(spacing_of({0, 60, 75, 135, 195}), 60);
  EXPECT_EQ(spacing_of({-900, -700, -500, -300, -240}), 60) << "samples before the lookback do not count";
}

}  // namespace
}  // namespace foresail
