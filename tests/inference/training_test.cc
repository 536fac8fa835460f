#include <gmock/gmock.h>

#include <set>

#include "inference/training/examples.h"
#include "inference/training/model_file.h"
#include "inference/training/train.h"
#include "io/files.h"
#include "tests/inference/generated_series.h"
#include "tests/support/refusal.h"

namespace foresail {
namespace {

using namespace std::chrono_literals;
using testing::Each;
using testing::HasSubstr;

// No season of a day can follow this, but the last few values give it away.
double Oscillation(Timestamp time) { return (100 + 50 * std::sin(UnixSeconds(time) / 190)) * Noise(time, 0.01); }

Trained TrainOn(const Variates& series, const ForecastSettings& settings, int updates) {
  return *Train({.settings = settings, .series = {series}, .updates = updates});
}

TEST(Examples, NoValidationStepIsATrainingTruth) {
  const ForecastSettings settings;
  const std::vector series{Generate(10 * kDay, OfficeHours)};
  const Examples examples = SplitExamples(settings, series);
  EXPECT_NEAR(examples.validation.size(), kDay, 400);
  EXPECT_GT(examples.training.back().step, series[0].load.end() - 100);
  std::set<StepIndex> tested;
  for (const Origin& origin : examples.validation) tested.insert({origin.step + 1, origin.step + settings.horizon});
  for (const Origin& origin : examples.training) {
    ASSERT_EQ(tested.upper_bound(origin.step), tested.upper_bound(origin.step + settings.horizon));
  }
}

TEST(Training, TheLearntModelsTakeOverWhereTheyValidateBetter) {
  const Variates series = Generate(3 * kDay, Oscillation);
  const Trained trained = TrainOn(series, {}, 100);
  const Forecaster forecaster = Walk(series, MakeModelSet({}, &trained));
  EXPECT_GT(ShareOf(forecaster, "wtt") + ShareOf(forecaster, "linear"), 0.9);
  EXPECT_LT(forecaster.accuracy()->error, 0.1 * forecaster.accuracy()->naive_error);
}

TEST(Training, TheNetworkLearnsFromAnInputThatLeadsTheLoad) {
  const auto queue = [](Timestamp time) { return 100 * Noise(time, 0.2); };
  Variates series = Generate(
      4 * kDay, [&](Timestamp time) { return queue(time - 2min); }, 1);
  series.inputs[0] = Generate(4 * kDay, queue).load;
  const ForecastSettings settings{.model = ModelKind::kWtt, .horizon = 2, .inputs = 1};
  const Trained trained = TrainOn(series, settings, 900);
  const Accuracy accuracy = *Walk(series, MakeModelSet(settings, &trained)).accuracy();
  // The load alone is white noise, of which no forecast gets below 0.71.
  EXPECT_LT(accuracy.error, 0.5 * accuracy.naive_error);
}

TEST(Training, EveryModelForecastsAConstantAsItselfAndIdlenessAsZero) {
  for (const ModelKind kind : kModelKinds) {
    const ForecastSettings settings{.model = kind};
    const Trained trained = TrainOn(Generate(kDay, Oscillation), settings, 2);
    for (const float level : {0.0F, 0.1F, 12345.6F}) {
      const Variates flat = Generate(kDay + 100, [&](Timestamp) { return level; });
      EXPECT_THAT(Walk(flat, MakeModelSet(settings, &trained)).Latest()->bands, Each(Band{level, level, level}))
          << NameOf(kind);
    }
  }
}

TEST(Training, AUselessNetworkLosesItsWeight) {
  const Variates series = Generate(3 * kDay, NoisyOfficeHours);
  Trained trained = TrainOn(series, {}, 0);
  for (float& weight : trained.network) weight *= 3;
  const Forecaster forecaster = Walk(series, MakeModelSet({}, &trained));
  EXPECT_LT(ShareOf(forecaster, "wtt"), 0.01);
  EXPECT_NEAR(forecaster.Latest()->bands.back().p50, 100, 5);
}

TEST(Training, IsAFunctionOfItsSeedAndCanBeStopped) {
  TrainingJob job{.series = {Generate(kDay, Oscillation)}, .updates = 5};
  const std::optional<Trained> first = Train(job);
  EXPECT_TRUE(Train(job) == first);
  job.seed = 2;
  EXPECT_FALSE(Train(job) == first);
  std::stop_source stop;
  stop.request_stop();
  EXPECT_FALSE(Train(job, stop.get_token()));
}

// The fixture is what `foresail train --horizon 1m` made of nine days of this generated load.
TEST(ModelFile, OfVersion1StillForecastsAsItDid) {
  const Trained trained =
      DecodeModelFile(ReadFile(FORESAIL_SOURCE_DIR "/tests/inference/fixtures/v1.model", kLargestModelFile)).trained;
  const auto ramp = [](Timestamp t) { return OfficeHours(t) + 20 * std::sin(UnixSeconds(t) / 190); };
  const Variates series = Generate(8 * kDay + 540, ramp);
  const auto set = MakeModelSet(trained.settings, &trained);
  Windows windows(trained.settings);
  windows.Read(std::array{Origin{&series, series.load.end() - 1}});
  std::vector<float> medians;
  for (const auto& model : std::span(set->models).last(2)) {
    std::vector<Band> bands(trained.settings.horizon);
    model->Predict(windows, bands);
    for (const Band& band : bands) medians.push_back(band.p50);
  }
  // These come from an exact history, which packing moves a little.
  EXPECT_THAT(medians, testing::Pointwise(testing::FloatNear(0.6F), std::array{332.1F, 417.136F, 173.415F, 181.172F}));
}

TEST(ModelFile, RoundTripsAndRefusesDamage) {
  const ModelFile file{TrainOn(Generate(kDay, Oscillation), {}, 1), 42};
  const std::string bytes = EncodeModelFile(file);
  EXPECT_TRUE(DecodeModelFile(bytes) == file);

  const auto refusal = [](const std::string& damaged) { return RefusalOf([&] { DecodeModelFile(damaged); }); };
  const auto with_byte = [&](std::size_t at, char byte) { return std::string(bytes).replace(at, 1, 1, byte); };
  EXPECT_THAT(refusal(bytes.substr(0, 10)), HasSubstr("cut short"));
  EXPECT_THAT(refusal(bytes.substr(0, bytes.size() - 1)), HasSubstr("checksum"));
  EXPECT_THAT(refusal(with_byte(999, static_cast<char>(bytes[999] ^ 1))), HasSubstr("checksum"));
  EXPECT_THAT(refusal(with_byte(8, 9)), HasSubstr("format version 9"));
  EXPECT_THAT(refusal(with_byte(0, '#')), HasSubstr("not a Foresail model"));
  ModelFile misfit = file;
  misfit.trained.network.pop_back();
  EXPECT_THAT(refusal(EncodeModelFile(misfit)), HasSubstr("do not fit"));
}

}  // namespace
}  // namespace foresail
