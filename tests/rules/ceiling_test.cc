#include <gmock/gmock.h>

#include "rules/live/history_loader.h"
#include "tests/rules/rig.h"

namespace foresail {
namespace {

using namespace std::chrono_literals;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char* kKeys =
    "history: 1d, model: holt, scale: {target: 7, ceiling: 10, ready: ready, current: replicas}";

TEST(Ceiling, PodsThatAreStartingAreKeptWhileTheReadyOnesArePinned) {
  Rig rig;
  rig.SetLoad(Constant(40));
  rig.SetCurrent(12);
  rig.source->series["ready"][{}] = Constant(4);
  rig.StartAndCatchUp(kKeys);
  EXPECT_THAT(rig.Play(1h), Each(12));
  EXPECT_THAT(rig.Series().explanation, HasSubstr("all that the ready replicas can show"));

  rig.source->series["ready"][{}] = Constant(12);
  EXPECT_LT(rig.Play(1h).back(), 12);
}

TEST(Ceiling, ALoadWellAboveItIsNotPinned) {
  Rig rig;
  rig.SetLoad(Constant(55));
  rig.SetCurrent(12);
  rig.source->series["ready"][{}] = Constant(4);
  rig.StartAndCatchUp(kKeys);
  EXPECT_LT(rig.Play(1h).back(), 12);
}

// The demand leaps from 10 to 70, which 2 pods cannot show until 8 more are ready.
TEST(Ceiling, APinnedSpellIsLiftedOnceItsEndIsSeen) {
  Rig rig;
  const Timestamp leap = rig.now + 2min;
  const auto ready = [&](Timestamp t) { return t < leap + 10min ? 2.0 : 10.0; };
  rig.source->series["ready"][{}] = ready;
  rig.SetLoad([&](Timestamp t) { return std::min(t < leap ? 10.0 : 70.0, 10 * ready(t)); });
  rig.SetCurrent(2);
  rig.Start(kKeys);

  std::map<StepIndex, double> loads;
  RuleReader reader(rig.rule->config(), *rig.source);
  HistoryLoader loader(rig.rule->config(), reader,
                       [&](const Labels&, StepIndex step, std::span<const StepSample> samples) {
                         for (const StepSample& sample : samples) loads[step++] = sample.load;
                       });
  const auto loads_at = [&](Timestamp end) {
    for (; rig.now < end; rig.now += 1min) {
      while (loader.IsBehind(rig.now)) loader.LoadSlice(rig.now, 1, {});
    }
    const StepIndex first = StepAt(leap, 1min);
    return std::array{loads.at(first - 1), loads.at(first), loads.at(first + 5)};
  };
  EXPECT_THAT(loads_at(leap + 9min), ElementsAre(10, 20, 20));
  EXPECT_THAT(loads_at(leap + 20min), ElementsAre(10, 70, 70));
}

}  // namespace
}  // namespace foresail
