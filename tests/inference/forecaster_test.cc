#include <gmock/gmock.h>

#include "inference/models/outlook.h"
#include "inference/models/simple.h"
#include "tests/inference/generated_series.h"

namespace foresail {
namespace {

using namespace std::chrono_literals;

constexpr std::int64_t kFiveToNine = 9 * 60 - 5;

Forecast ForecastOf(const Variates& series, ModelKind kind) {
  return *Walk(series, MakeModelSet({.model = kind}, nullptr)).Latest();
}

TEST(SimpleModels, NaiveRepeatsAndHoltFollowsATrend) {
  const Variates line = Generate(200, [](Timestamp t) { return Seconds(t - kMonday) / 60; });
  EXPECT_EQ(ForecastOf(line, ModelKind::kNaive).bands.back().p50, 199);
  EXPECT_GT(ForecastOf(line, ModelKind::kHolt).bands[9].p50, 201);
}

TEST(SimpleModels, SeasonalRepeatsTheUsualDayAtTodaysLevel) {
  const Variates series =
      Generate(3 * kDay + kFiveToNine, [](Timestamp t) { return OfficeHours(t) + (t >= kMonday + 72h ? 20 : 0); });
  const Forecast forecast = ForecastOf(series, ModelKind::kSeasonal);
  EXPECT_NEAR(forecast.bands[4].p50, 120, 1);
  EXPECT_NEAR(forecast.bands[5].p50, 520, 1);
}

TEST(Blend, KeepsARiseThatTheNetworkIsSureOfAfterANightThatTheLastValueWon) {
  const auto idle_at_night = [](Timestamp t) { return OfficeHours(t) > 100 ? NoisyOfficeHours(t) : 0; };
  EXPECT_GT(ForecastOf(Generate(8 * kDay + kFiveToNine, idle_at_night), ModelKind::kAuto).bands[7].p50, 350);
}

TEST(Blend, FollowsTheMorningsRamp) {
  const Forecast forecast = ForecastOf(Generate(7 * kDay + kFiveToNine, NoisyOfficeHours), ModelKind::kAuto);
  EXPECT_NEAR(forecast.bands[2].p50, 100, 10);
  EXPECT_NEAR(forecast.bands[7].p50, 500, 30);
}

TEST(Calibration, BoundsHoldAsOftenAsTheySay) {
  const Variates series = Generate(3 * kDay, [](Timestamp t) { return 100 * std::exp(Noise(t, 0.4)); });
  const Accuracy accuracy = *Walk(series, MakeModelSet({}, nullptr)).accuracy();
  EXPECT_NEAR(accuracy.p90_coverage, 0.9, 0.02);
  EXPECT_NEAR(accuracy.p99_coverage, 0.99, 0.008);
  EXPECT_LT(accuracy.error, accuracy.naive_error);
}

TEST(Forecaster, RecallsWhatItForesawOfEachStepUntilThatIsFiveMinutesPast) {
  const Variates line = Generate(200, [](Timestamp t) { return Seconds(t - kMonday) / 60; });
  const Forecaster forecaster = Walk(line, MakeModelSet({.model = ModelKind::kNaive}, nullptr));
  for (int notice = 0; notice <= 11; ++notice) {
    for (int minute = 195; minute <= 200 + notice; ++minute) {
      const std::optional<Band> foreseen = forecaster.Foreseen(kMonday + minute * 1min, notice * 1min);
      ASSERT_TRUE(foreseen) << notice << ", " << minute;
      EXPECT_EQ(foreseen->p50, minute - notice - 1);
    }
    EXPECT_FALSE(forecaster.Foreseen(kMonday + 194min, notice * 1min));
  }
}

TEST(Outlook, KnowsThatTomorrowIsSaturday) {
  const auto weekdays = [](Timestamp t) {
    return (t - kMonday) / 24h % 7 < 5 ? NoisyOfficeHours(t) : 100 * Noise(t, 0.03);
  };
  const Variates series = Generate(18 * kDay + 60, weekdays);
  const Timestamp friday = kMonday + 18 * 24h;
  const Forecast outlook = MakeOutlook({&series, series.load.end() - 1}, kStep, 48h)->ToForecast();
  EXPECT_GE(outlook.End(), friday + 48h + 59min);
  EXPECT_NEAR(outlook.At(friday + 8h + 55min).p50, 100, 10);
  EXPECT_NEAR(outlook.At(friday + 9h).p50, 500, 20);
  EXPECT_NEAR(outlook.At(friday + 9h).p99, 550, 30);
  EXPECT_NEAR(outlook.At(friday + 36h).p50, 100, 10);
  EXPECT_FALSE(MakeOutlook({&series, kFirstStep + 600}, kStep, 48h));
}

TEST(Forecaster, KeepsEachModelsRecordByItsNameWhenTheSetChanges) {
  const Variates series = Generate(7 * kDay + kFiveToNine, NoisyOfficeHours);
  const auto all = MakeModelSet({}, nullptr);
  Forecaster forecaster(*all, series.load.end() - 2 * kDay);
  WalkUntil(series.load.end() - 1, series, *all, forecaster);

  const double before = ShareOf(forecaster, "naive") / ShareOf(forecaster, "mlp");

  const ModelSet more{.models = {MakeHolt({}), all->models[0], all->models[1]}};
  WalkUntil(series.load.end(), series, more, forecaster);
  EXPECT_NEAR(ShareOf(forecaster, "naive") / ShareOf(forecaster, "mlp"), before, before / 2);
  EXPECT_GT(ShareOf(forecaster, "holt"), 0.2);
}

TEST(Forecaster, GivesTheSameForecastStepByStepAsInOneWalk) {
  const Variates series =
      Generate(3 * kDay, [](Timestamp t) { return Noise(t, 1) > 2.5 ? kGap : NoisyOfficeHours(t); });
  // A network's rounding depends on the size of its batch.
  const auto set =
      std::make_shared<const ModelSet>(ModelSet{.models = {MakeNaive({}), MakeHolt({}), MakeSeasonal({})}});
  Forecaster stepping(*set, series.load.end() - 2 * kDay);
  for (StepIndex end = series.load.end() - 2 * kDay; end <= series.load.end(); ++end) {
    WalkUntil(end, series, *set, stepping);
  }
  EXPECT_EQ(stepping.Latest()->bands, Walk(series, set).Latest()->bands);
}

}  // namespace
}  // namespace foresail
