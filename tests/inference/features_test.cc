#include <gmock/gmock.h>

#include "inference/features/mlp_input.h"
#include "inference/features/seasons.h"
#include "inference/features/window.h"
#include "tests/inference/generated_series.h"

namespace foresail {
namespace {

using testing::Each;
using testing::ElementsAre;

std::vector<float> WindowsAt(const ForecastSettings& settings, const std::vector<Origin>& origins) {
  Windows windows(settings);
  windows.Read(origins);
  return {windows.normalised().begin(), windows.normalised().end()};
}

std::vector<float> MlpInputAt(const ForecastSettings& settings, Origin origin, int stretch) {
  MlpInput input;
  input.Read(settings, {&origin, 1}, stretch, std::array{0, 7, 15});
  std::vector<float> all(input.summaries().begin(), input.summaries().end());
  all.insert(all.end(), input.steps().begin(), input.steps().end());
  return all;
}

TEST(BridgeGaps, InterpolatesInsideAndRepeatsAtTheEnds) {
  std::vector<float> values{kGap, 1, kGap, kGap, 4, kGap};
  EXPECT_TRUE(BridgeGaps(values));
  EXPECT_THAT(values, ElementsAre(1, 1, 2, 3, 4, 4));
  std::vector<float> empty{kGap, kGap};
  EXPECT_FALSE(BridgeGaps(empty));
}

TEST(Seasons, TheUsualDayIsTheMedianOfTheDaysThatAreKnown) {
  const std::array<double, 5> by_day{10, 1000, kGap, 30, 0};
  const Variates series =
      Generate(4 * kDay + 100, [&](Timestamp t) { return by_day.at((t - kMonday) / std::chrono::days(1)); });
  std::vector<float> usual(40);
  CopySeason(kUsualDay, {&series, series.load.end() - 1}, kStep, 10, usual);
  EXPECT_THAT(usual, Each(30));
  CopySeason(kUsualWeek, {&series, series.load.end() - 1}, kStep, 10, usual);
  EXPECT_THAT(usual, Each(testing::IsNan()));
}

TEST(Cycle, IsFoundUnderNoiseAndIsTheDefaultInNoiseAlone) {
  const auto job = [](Timestamp t) { return NoisyOfficeHours(t) + (StepAt(t, kStep) % 47 < 4 ? 200 : 0); };
  EXPECT_EQ(FindCycle(Generate(3 * kDay, job).load, kStep, kFirstStep + 3 * kDay), 47 * kStep);
  EXPECT_EQ(FindCycle(Generate(3 * kDay, NoisyOfficeHours).load, kStep, kFirstStep + 3 * kDay), kDefaultCycle);
}

TEST(Features, ReadNothingAfterTheirOrigin) {
  const ForecastSettings settings{.horizon = 30, .inputs = 1};
  Variates series = Generate(8 * kDay + 900, NoisyOfficeHours, 1);
  series.inputs[0] = series.load;
  const Origin origin{&series, kFirstStep + 8 * kDay + 535};
  series.cycle = 17 * kStep;  // Shorter than what is read ahead.
  const auto read = [&] {
    return std::array{WindowsAt(settings, {origin}), MlpInputAt(settings, origin, 0), MlpInputAt(settings, origin, 5)};
  };
  const auto before = read();
  for (StepIndex step = origin.step + 1; step < series.load.end(); ++step) {
    series.load.Set(step, 7);
    series.inputs[0].Set(step, 7);
  }
  EXPECT_EQ(before, read());
}

TEST(Features, OfALiveLoadAreThoseOfTheStepThatEndsWithIt) {
  Variates series = Generate(2 * kDay + 10, NoisyOfficeHours);
  const StepIndex step = series.load.end();
  const Origin live{&series, step, 170};
  const std::array before{WindowsAt({}, {live}), MlpInputAt({}, live, 0)};
  series.load.Set(step, 170);
  EXPECT_EQ(before, (std::array{WindowsAt({}, {{&series, step}}), MlpInputAt({}, {&series, step}, 0)}));
}

TEST(Window, IsTheSameInAnyUnitAndRestoresIt) {
  const ForecastSettings settings;
  const Variates small = Generate(2 * kDay, NoisyOfficeHours);
  const Variates large = Generate(2 * kDay, [](Timestamp t) { return 1e6 * NoisyOfficeHours(t); });
  const StepIndex step = small.load.end() - 1;
  Windows windows(settings);
  const std::array origins{Origin{&small, step}};
  windows.Read(origins);
  // Packing rounds yesterday's values a little differently in each unit.
  EXPECT_THAT(WindowsAt(settings, {{&large, step}}),
              testing::Pointwise(testing::FloatNear(0.02F), windows.normalised()));
  EXPECT_NEAR(windows.scale(0).Restore(windows.normalised()[Lookback(settings) - 1]), small.load.At(step), 1e-3);
}

TEST(Window, IsTheSameInARunOfOriginsAsAlone) {
  const ForecastSettings settings;
  const auto with_gaps = [](Timestamp t) { return StepAt(t, kStep) % 211 < 9 ? kGap : NoisyOfficeHours(t); };
  Variates series = Generate(9 * kDay + 200, with_gaps);
  series.clock.calendar = Calendar("UTC", {ParseDate("2026-01-14")});  // It starts within the run.
  std::vector<Origin> run;
  std::vector<float> alone;
  for (StepIndex step = series.load.end() - 400; step < series.load.end(); ++step) {
    if (std::isnan(series.load.At(step))) continue;
    run.push_back({&series, step});
    const std::vector<float> window = WindowsAt(settings, {run.back()});
    alone.insert(alone.end(), window.begin(), window.end());
  }
  EXPECT_TRUE(WindowsAt(settings, run) == alone);
}

}  // namespace
}  // namespace foresail
