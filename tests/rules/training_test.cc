#include <gmock/gmock.h>

#include "tests/rules/rig.h"

namespace foresail {
namespace {

using namespace std::chrono_literals;
namespace fs = std::filesystem;

// The ridge model goes the same way as the network, and trains in a moment.
struct Models : testing::Test, Rig {
  void SetUp() override {
    store = OpenStorage(folder.path() / "models");
    SetLoad(NoisyOfficeHours);
    StartAndCatchUp(kKeys);
    rule->TrainIfDue();
    Play(15s);
  }

  fs::path ModelPath() const { return fs::directory_iterator(folder.path() / "models")->path(); }

  static constexpr std::string_view kKeys = "history: 1d, model: linear, scale: {target: 10}";
};

TEST_F(Models, ARestartNeedsNoTraining) {
  const Forecast before = *Series().forecast;
  EXPECT_THAT(Series().reason, testing::StartsWith("Forecast by linear."));
  StartAndCatchUp(kKeys);
  rule->TrainIfDue();
  Play(15s);
  EXPECT_EQ(rule->snapshot()->counters.trainings, 0);
  EXPECT_EQ(Series().forecast->bands[3].p50, before.bands[3].p50);
}

TEST_F(Models, AreTrainedAgainAfterADay) {
  for (const int trainings : {1, 2}) {
    now += 12h;
    Play(30s);
    rule->TrainIfDue();
    Play(15s);
    EXPECT_EQ(rule->snapshot()->counters.trainings, trainings);
  }
}

TEST_F(Models, AreTrainedAgainSoonerWhenTheirErrorDrifts) {
  // The ramp that they have learnt to expect at nine does not come.
  const auto trainings_by_noon = [&](const FakeSource::Values& today) {
    now = kMonday + 14 * 24h + 3h;
    SetLoad([=, since = now](Timestamp t) { return t > since ? today(t) : NoisyOfficeHours(t); });
    store.reset();
    StartAndCatchUp("history: 5d, model: linear");
    for (int i = 0; i < 9 * 12; ++i) {
      rule->TrainIfDue();
      now += 285s;
      Play(15s);
    }
    return rule->snapshot()->counters.trainings;
  };
  EXPECT_EQ(trainings_by_noon(NoisyOfficeHours), 1);
  EXPECT_EQ(trainings_by_noon([](Timestamp t) { return 100 * Noise(t, 0.03); }), 2);
}

TEST_F(Models, OfAnotherRuleAreNotUsed) {
  StartAndCatchUp("history: 1d, model: linear, horizon: 20m");
  EXPECT_FALSE(rule->trained());
  StartAndCatchUp("history: 1d, model: linear, exclude: [{from: 0, to: 1}]");
  EXPECT_FALSE(rule->trained());
}

TEST_F(Models, ADamagedFileIsSetAsideAndRetrained) {
  const fs::path path = ModelPath();
  fs::resize_file(path, 100);
  StartAndCatchUp(kKeys);
  EXPECT_GE(Series().desired, 10);
  EXPECT_EQ(fs::file_size(path.string() + ".unusable"), 100);
  EXPECT_EQ(rule->snapshot()->counters.storage_failures, 1);
  fs::remove_all(folder.path() / "models");
  rule->TrainIfDue();
  EXPECT_GT(fs::file_size(path), 100);
}

}  // namespace
}  // namespace foresail
