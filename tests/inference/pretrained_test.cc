#include <gmock/gmock.h>

#include <cmath>

#include "tests/inference/generated_series.h"

namespace foresail {
namespace {

using namespace std::chrono_literals;

// No test here trains anything. They fail if the features drift from those that the weights were made for.
class Pretrained : public testing::TestWithParam<ModelKind> {
 protected:
  static std::vector<Distribution> After(const Variates& series, ForecastSettings settings = {}) {
    settings.model = GetParam();
    return Predict(*MakeModelSet(settings, nullptr), {&series, series.load.end() - 1});
  }
};

INSTANTIATE_TEST_SUITE_P(Networks, Pretrained, testing::Values(ModelKind::kMlp, ModelKind::kWtt),
                         [](const auto& one) { return std::string(NameOf(one.param)); });

TEST_P(Pretrained, FollowsATrendAfterHalfAnHour) {
  const auto ramp = [](Timestamp t) { return (100 + Seconds(t - kMonday) / 30) * Noise(t, 0.002); };
  EXPECT_NEAR(After(Generate(30, ramp))[4].median(), 168, 7);
}

TEST_P(Pretrained, ExpectsTheMorningsRise) {
  const std::vector<Distribution> forecast = After(Generate(8 * kDay + 535, NoisyOfficeHours));
  EXPECT_NEAR(forecast[2].median(), 100, 30);
  EXPECT_NEAR(forecast[10].median(), 500, 100);
}

TEST_P(Pretrained, ServesAShorterHorizonAndARuleWithInputs) {
  const Variates series = Generate(kDay, NoisyOfficeHours, 2);
  const std::vector<Distribution> forecast = After(series, {.horizon = 3, .inputs = 2});
  ASSERT_EQ(forecast.size(), 3);
  EXPECT_NEAR(forecast[2].median(), After(series)[2].median(), 1e-3);
}

TEST(PretrainedMlp, ReachesAsFarAheadAsAnyHorizon) {
  const Variates series = Generate(8 * kDay + 120, NoisyOfficeHours);
  const auto set = MakeModelSet({.model = ModelKind::kMlp, .horizon = 721}, nullptr);
  const std::vector<Distribution> forecast = Predict(*set, {&series, series.load.end() - 1});
  EXPECT_NEAR(forecast[300].median(), 100, 30);
  EXPECT_NEAR(forecast[720].median(), 500, 100);
}

TEST(PretrainedMlp, GivesQuantilesThatHoldAboutAsOftenAsTheySay) {
  const auto load = [](Timestamp t) { return 100 * std::exp(Noise(t, 0.3)); };
  constexpr std::int64_t kScored = 12 * kDay;  // The rarest quantile should be passed some 50 times.
  const Variates series = Generate(2 * kDay + kScored, load);
  const auto set = MakeModelSet({.model = ModelKind::kMlp, .horizon = 1}, nullptr);
  std::array<double, kChances.size()> held{};
  for (StepIndex step = series.load.end() - kScored; step < series.load.end(); ++step) {
    const Distribution forecast = Predict(*set, {&series, step - 1}).front();
    ASSERT_TRUE(std::ranges::is_sorted(forecast.loads));
    const double truth = load(StartOf(step, std::chrono::minutes(1)));  // The history has it only packed.
    for (std::size_t i = 0; i < held.size(); ++i) held[i] += truth <= forecast.loads[i] ? 1.0 / kScored : 0;
  }
  for (std::size_t i = 0; i < held.size(); ++i) {
    EXPECT_NEAR(held[i], kChances[i], std::min(0.04, 1.0 - kChances[i])) << kChances[i];
  }
}

}  // namespace
}  // namespace foresail
