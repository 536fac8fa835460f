#include "inference/pretraining/pretraining.h"

#include <gmock/gmock.h>

#include <set>

#include "inference/models/mixture.h"
#include "inference/pretraining/generated_load.h"
#include "inference/pretraining/round.h"
#include "io/archive.h"

namespace foresail::pretraining {
namespace {

using namespace std::chrono_literals;

TEST(GeneratedLoads, AreValidAndOfEveryKind) {
  Dice dice(1);
  std::set<Duration> steps;
  int with_gaps = 0;
  int often_idle = 0;
  for (int i = 0; i < 150; ++i) {
    const GeneratedLoad load = GenerateLoad(dice);
    ASSERT_TRUE(std::ranges::none_of(load.values, [](float value) { return value < 0 || std::isinf(value); })) << i;
    const auto gaps = std::ranges::count_if(load.values, [](float value) { return std::isnan(value); });
    ASSERT_LT(gaps, std::ssize(load.values) / 2) << i;
    with_gaps += gaps > 0 ? 1 : 0;
    often_idle += std::ranges::count(load.values, 0.0F) > std::ssize(load.values) / 3 ? 1 : 0;
    steps.insert(load.step);
  }
  EXPECT_EQ(*steps.begin(), 15s);
  EXPECT_EQ(*steps.rbegin(), 1h);
  EXPECT_GT(with_gaps, 10);
  EXPECT_GT(often_idle, 5);
}

TEST(Round, HasSeriesOfMinutesAndOfWeeks) {
  Dice dice(1);
  const Round round(dice, 100, 256);
  ASSERT_EQ(round.lessons().size(), 100);
  std::set<Duration> ages;
  for (const Lesson& lesson : round.lessons()) {
    for (const Origin& origin : lesson.origins)
      ages.insert((origin.step - origin.series->load.begin()) * lesson.settings.step);
  }
  EXPECT_LT(*ages.begin(), 30min);
  EXPECT_GT(*ages.rbegin(), 14 * 24h);
}

TEST(Pretraining, ThatIsResumedEndsWithTheSameWeights) {
  for (const ModelKind model : {ModelKind::kMlp, ModelKind::kWtt}) {
    const Recipe recipe{.model = model, .rounds = 2, .updates_each = 3};
    Pretraining steady(recipe);
    steady.RunRound();
    Pretraining resumed(recipe);
    FromBytes(ToBytes(steady), resumed);
    const std::vector<float> half_way = steady.weights();
    steady.RunRound();
    resumed.RunRound();
    EXPECT_TRUE(resumed.weights() == steady.weights());
    EXPECT_FALSE(half_way == steady.weights());
  }
}

TEST(Pretraining, LowersTheLossOnLoadsThatItHasNotSeen) {
  Dice dice(99);
  const Round unseen(dice, 12, 256);
  Pretraining pretraining({.rounds = 1, .updates_each = 60});
  const auto loss = [&, learner = MakeMlpLearner(0)] {
    Random same_steps(1);
    float sum = 0;
    for (const Lesson& lesson : unseen.lessons())
      sum += learner->Loss(lesson.settings, lesson.origins, pretraining.weights(), same_steps, {});
    return sum;
  };
  const float before = loss();
  pretraining.RunRound();
  EXPECT_LT(loss(), 0.9 * before);
}

TEST(Mixture, HasTheGradientOfItsMedian) {
  Dice dice(1);
  const auto fill = [&](std::span<float> values) { std::ranges::generate(values, [&] { return dice.Bell(); }); };
  MlpInput::Ingredients ingredients{};
  MlpInput::SeasonChanges changes{};
  std::array<float, Mixture::kOutputs> outputs{};
  for (const auto values : std::array<std::span<float>, 4>{ingredients.of_load, ingredients.levels, changes, outputs})
    fill(values);
  for (auto& smoothings : ingredients.of_seasons) fill(smoothings);
  const Mixture mixture(ingredients, changes, outputs);
  std::array<float, Mixture::kOutputs> gradient{};
  mixture.Loss(-100, 1, gradient);
  // The first output moves the median one for one.
  for (std::size_t i = 0; i < Mixture::kOutputs - (kChances.size() - 1); ++i) {
    auto moved = outputs;
    moved[i] += 1;
    const float change = Mixture(ingredients, changes, moved).distribution().median() - mixture.distribution().median();
    EXPECT_NEAR(gradient[i] / gradient[0], change, 1e-4) << i;
  }
}

}  // namespace
}  // namespace foresail::pretraining
