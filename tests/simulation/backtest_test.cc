#include "simulation/backtest.h"

#include <gmock/gmock.h>

#include "simulation/doubts.h"
#include "simulation/verdict.h"
#include "tests/support/generated_load.h"
#include "tests/support/refusal.h"

namespace foresail {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

using Load = std::function<double(Timestamp)>;
using Forecasts = std::map<Timestamp, std::vector<Band>>;  // By origin.

Recording Generate(Duration length, const Load& load) {
  Trace trace;
  for (Timestamp time = kMonday; time < kMonday + length; time += 1min) trace.samples.push_back({time, load(time)});
  return Recording::FromTrace(trace, 1min);
}

Forecasts ForecastsOf(const Recording& recording, const EngineSettings& settings, Timestamp test_from) {
  Forecasts forecasts;
  RunBacktest(recording, settings, test_from,
              {.on_forecast = [&](const Labels&, StepIndex origin, std::span<const Band> bands) {
                forecasts[StartOf(origin, 1min)].assign(bands.begin(), bands.end());
              }});
  return forecasts;
}

TEST(Score, IsRelativeToRepeatingTheLastValue) {
  Score score;
  score.Add({10, 12, 20}, 14, 6);
  score.Add({10, 12, 20}, 10, 8);
  EXPECT_DOUBLE_EQ(score.RelativeError(), 0.4);
  EXPECT_NEAR(score.RelativePinball(), (0.9 * 2 + 0.01 * 6 + 0.1 * 2 + 0.01 * 10) / 10, 1e-12);
  EXPECT_EQ(score.P90Coverage(), 0.5);
  EXPECT_EQ(score.P99Coverage(), 1);
}

TEST(Backtest, ChangingTheFutureChangesNoEarlierForecast) {
  // The cut comes after a retraining, and just before the day's ramp.
  const Timestamp cut = kMonday + 56h + 55min;
  const auto altered = [&](Timestamp t) { return NoisyOfficeHours(t) * (t >= cut ? 3 : 1); };
  Forecasts before = ForecastsOf(Generate(58h, NoisyOfficeHours), {}, kMonday + 32h);
  Forecasts after = ForecastsOf(Generate(58h, altered), {}, kMonday + 32h);
  EXPECT_EQ(before.size(), 26 * 60);
  EXPECT_NE(before[cut], after[cut]);
  before.erase(before.find(cut), before.end());
  after.erase(after.find(cut), after.end());
  EXPECT_TRUE(before == after);
}

TEST(Backtest, AnOddDayOrAnOutageIsNotRepeated) {
  const Timestamp odd = kMonday + 7 * 24h + 12h;
  const auto load = [&](Timestamp t) {
    const double factor = t >= odd && t < odd + 1h ? 4 : 1;
    return t >= odd + 2h && t < odd + 3h ? 0 : factor * NoisyOfficeHours(t);
  };
  for (const auto& [origin, bands] : ForecastsOf(Generate(8 * 24h + 16h, load), {}, odd + 23h)) {
    for (const Band& band : bands) ASSERT_NEAR(band.p50, 500, 75) << FormatTime(origin);
  }
}

TEST(Backtest, AnExcludedRangeHasNoEffect) {
  const TimeRange sale{kMonday + 30h, kMonday + 40h};
  const auto forecasts = [&](double factor) {
    const auto load = [&](Timestamp t) { return NoisyOfficeHours(t) * (t >= sale.from && t < sale.to ? factor : 1); };
    return ForecastsOf(Generate(60h, load), {.exclude = {sale}}, sale.to);
  };
  EXPECT_TRUE(forecasts(1) == forecasts(20));
}

TEST(Backtest, GivesAPlainVerdict) {
  double walk = 1000;
  const std::pair<Load, const char*> cases[] = {
      {NoisyOfficeHours, "predictable"},
      {[](Timestamp t) { return 100 * Noise(t, 0.2); }, "not predictable"},
      {[&](Timestamp t) { return walk += Noise(t, 5) - 1; }, "not predictable"},
      {[](Timestamp) { return 0.1; }, "constant"},
  };
  for (const auto& [load, word] : cases) {
    const Backtest backtest = RunBacktest(Generate(5 * 24h, load), {.model = ModelKind::kLinear}, std::nullopt);
    EXPECT_EQ(Judge(backtest, backtest.series).word, word) << Judge(backtest, backtest.series).sentence;
  }
}

TEST(Doubts, NameWhatLooksWrongInATrace) {
  const auto doubts = [](Duration spacing, const Load& load, Duration stray = 0s) {
    Trace trace;
    for (int i = 0; i < 200; ++i) trace.samples.push_back({kMonday + i * spacing, load(kMonday + i * spacing)});
    trace.samples.back().time += stray;
    return DoubtsAbout(trace, 1min);
  };
  using testing::ElementsAre;
  EXPECT_THAT(doubts(1min, NoisyOfficeHours), ElementsAre());
  EXPECT_THAT(doubts(5min, NoisyOfficeHours), ElementsAre(HasSubstr("--step 5m")));
  EXPECT_THAT(doubts(24h, NoisyOfficeHours), ElementsAre(HasSubstr("a sample at least every 1h")));
  EXPECT_THAT(doubts(1min, UnixSeconds), ElementsAre(HasSubstr("counter")));
  EXPECT_THAT(doubts(1min, [](Timestamp t) { return Noise(t, 2); }), ElementsAre(HasSubstr("negative")));
  EXPECT_THAT(doubts(1min, NoisyOfficeHours, 480h), ElementsAre(HasSubstr("nothing from 2026-01-05T03:18:00Z")));
}

TEST(StepThatSuits, IsTheUsualSpacingWithinTheLimits) {
  const std::pair<Duration, Duration> cases[] = {{15s, 1min}, {60'400ms, 1min}, {90s, 90s}, {299s, 5min}, {6h, 1h}};
  for (const auto& [spacing, want] : cases) {
    Trace trace;
    for (const int i : {0, 1, 2, 3, 50}) trace.samples.push_back({kMonday + i * spacing, 1});
    EXPECT_EQ(StepThatSuits(trace, 1min), want) << FormatDuration(spacing);
  }
}

TEST(Backtest, RefusesTooLittleHistoryWithTheRemedy) {
  EXPECT_THAT(RefusalOf([] { RunBacktest(Generate(20min, OfficeHours), {}, std::nullopt); }),
              HasSubstr("is too short"));
  EXPECT_THAT(RefusalOf([] { RunBacktest(Generate(2h, OfficeHours), {}, kMonday + 3h); }),
              HasSubstr("choose a time from 2026-01-05T00:30:00Z to 2026-01-05T01:58:00Z"));
}

}  // namespace
}  // namespace foresail
