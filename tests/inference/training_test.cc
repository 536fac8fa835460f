#include <gmock/gmock.h>

#include <set>

#include "inference/models/mlp.h"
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

std::shared_ptr<const Trained> TrainOn(const Variates& series, const ForecastSettings& settings, double effort) {
  return std::make_shared<const Trained>(*Train({.settings = settings, .series = {series}, .effort = effort}));
}

double ErrorOf(const Variates& series, const std::shared_ptr<const ModelSet>& set) {
  const Accuracy accuracy = *Walk(series, set).accuracy();
  return accuracy.error / accuracy.naive_error;
}

std::shared_ptr<const Trained> Fixture(const std::string& name) {
  const std::string bytes = ReadFile(FORESAIL_SOURCE_DIR "/tests/inference/fixtures/" + name, kLargestModelFile);
  return std::make_shared<const Trained>(DecodeModelFile(bytes).trained);
}

// Each trained model's forecast of the morning's rise, on the load that the fixtures were trained on.
std::vector<float> MediansOf(const std::shared_ptr<const Trained>& trained,
                             std::initializer_list<std::string_view> names) {
  const auto ramp = [](Timestamp t) { return OfficeHours(t) + 20 * std::sin(UnixSeconds(t) / 190); };
  Variates series = Generate(8 * kDay + 540, ramp);
  series.cycle = kDefaultCycle;
  series.swing = 0;
  const auto set = MakeModelSet(trained->settings, trained);
  std::vector<float> medians;
  for (const auto& model : set->models) {
    if (std::find(names.begin(), names.end(), model->name()) == names.end()) continue;
    for (const Distribution& step : Predict({set->settings, {model}, true}, {&series, series.load.end() - 1})) {
      medians.push_back(step.median());
    }
  }
  return medians;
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

TEST(Training, LearnsWhatThePretrainedNetworkCannotKnow) {
  // Each value follows from the last by a rule that no generated load has.
  const Variates series = Generate(3 * kDay, [x = 0.3](Timestamp) mutable { return 100 * (x = 3.9 * x * (1 - x)); });
  const ForecastSettings settings{.model = ModelKind::kMlp, .horizon = 2};
  const auto trained = TrainOn(series, settings, 1);
  EXPECT_LT(ErrorOf(series, MakeModelSet(settings, trained)), 0.7 * ErrorOf(series, MakeModelSet(settings, nullptr)));
}

TEST(Training, KeepsThePretrainedWeightsOverAnyThatValidateWorse) {
  TrainingJob job{.settings = {.model = ModelKind::kMlp}, .series = {Generate(kDay, NoisyOfficeHours)}, .effort = 0};
  Trained spoilt{.settings = job.settings, .mlp = PretrainedMlpFor(0)};
  for (float& weight : spoilt.mlp) weight *= 1.5F;
  job.previous = std::make_shared<const Trained>(spoilt);
  EXPECT_THAT(Train(job)->mlp, testing::IsEmpty());
}

TEST(Training, TheNetworksLearnFromAnInputThatLeadsTheLoad) {
  const auto queue = [](Timestamp time) { return 100 * Noise(time, 0.2); };
  Variates series = Generate(
      8 * kDay, [&](Timestamp time) { return queue(time - 2min); }, 1);
  series.inputs[0] = Generate(8 * kDay, queue).load;
  for (const ModelKind kind : {ModelKind::kMlp, ModelKind::kWtt}) {
    const ForecastSettings settings{.model = kind, .horizon = 2, .inputs = 1};
    // The load alone is white noise, of which no forecast gets below 0.71.
    EXPECT_LT(ErrorOf(series, MakeModelSet(settings, TrainOn(series, settings, 1))), 0.5) << NameOf(kind);
  }
}

TEST(Training, ServesAHorizonBeyondThatOfThePretrainedTransformer) {
  const Variates series = Generate(3 * kDay, Oscillation);
  for (const ModelKind kind : {ModelKind::kAuto, ModelKind::kWtt}) {
    const ForecastSettings settings{.model = kind, .horizon = 40};
    EXPECT_LT(ErrorOf(series, MakeModelSet(settings, TrainOn(series, settings, 0.5))), 0.15) << NameOf(kind);
  }
}

TEST(Training, EveryModelForecastsAConstantAsItselfAndIdlenessAsZero) {
  for (const ModelKind kind : kModelKinds) {
    const ForecastSettings settings{.model = kind};
    const auto trained = TrainOn(Generate(kDay, Oscillation), settings, 0.05);
    for (const float level : {0.0F, 0.1F, 12345.6F}) {
      const Variates flat = Generate(kDay + 100, [&](Timestamp) { return level; });
      EXPECT_THAT(Walk(flat, MakeModelSet(settings, trained)).Latest()->bands, Each(Band{level, level, level}))
          << NameOf(kind);
    }
  }
}

TEST(Training, AUselessNetworkLosesItsWeight) {
  const Variates series = Generate(3 * kDay, NoisyOfficeHours);
  Trained trained = *TrainOn(series, {}, 0);
  trained.mlp = PretrainedMlpFor(0);
  for (float& weight : trained.mlp) weight *= 3;
  const Forecaster forecaster = Walk(series, MakeModelSet({}, std::make_shared<const Trained>(trained)));
  EXPECT_LT(ShareOf(forecaster, "mlp"), 0.01);
  EXPECT_NEAR(forecaster.Latest()->bands.back().p50, 100, 5);
}

TEST(Training, LeavesTheNetworkAloneOnLessThanTwoDays) {
  const std::optional<Trained> trained = Train({.series = {Generate(kDay, Oscillation)}});
  EXPECT_THAT(trained->mlp, testing::IsEmpty());
  EXPECT_THAT(trained->ridge, testing::Not(testing::IsEmpty()));
}

TEST(Training, IsAFunctionOfItsSeedAndCanBeStopped) {
  TrainingJob job{.series = {Generate(3 * kDay, Oscillation)}, .effort = 0.2};
  const std::optional<Trained> first = Train(job);
  EXPECT_TRUE(Train(job) == first);
  job.seed = 2;
  EXPECT_FALSE(Train(job) == first);
  std::stop_source stop;
  stop.request_stop();
  EXPECT_FALSE(Train(job, stop.get_token()));
}

// The fixtures are what `foresail train --horizon 1m` made of nine days of that generated load, the second with
// `--model linear`.
TEST(ModelFile, OfVersion1StillForecastsAsItDid) {
  // These come from an exact history, which packing moves by some 0.2%.
  EXPECT_THAT(MediansOf(Fixture("v1.model"), {"linear", "wtt"}),
              testing::Pointwise(testing::FloatNear(1.2F), std::array{332.1F, 417.136F, 173.415F, 181.172F}));
}

TEST(ModelFile, OfVersion2StillForecastsAsItDid) {
  // The network's weights would make a large fixture, so seeded ones show that they still mean the same.
  Trained trained = *Fixture("v2.model");
  trained.settings.model = ModelKind::kAuto;
  trained.mlp = Mlp(MlpShapeFor(0)).layout().Draw(1);
  EXPECT_THAT(MediansOf(std::make_shared<const Trained>(trained), {"linear", "mlp"}),
              testing::Pointwise(testing::FloatNear(0.1F), std::array{328.18F, 413.93F, 109.6F, 115.91F}));
}

TEST(ModelFile, OfVersion1GivesWayToTheNextTraining) {
  const auto old = Fixture("v1.model");
  const auto trained = Train({.settings = old->settings, .series = {Generate(3 * kDay, Oscillation)}, .previous = old});
  EXPECT_THAT(trained->transformer, testing::IsEmpty());
  EXPECT_THAT(trained->mlp, testing::Not(testing::IsEmpty()));
}

TEST(ModelFile, RoundTripsAndRefusesDamage) {
  const ModelFile file{*TrainOn(Generate(3 * kDay, Oscillation), {}, 0.2), 42};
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
  misfit.trained.mlp.push_back(0);
  EXPECT_THAT(refusal(EncodeModelFile(misfit)), HasSubstr("do not fit"));
}

}  // namespace
}  // namespace foresail
