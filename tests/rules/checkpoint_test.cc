#include <gmock/gmock.h>

#include "tests/rules/rig.h"

namespace foresail {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using testing::Each;
using testing::Ge;
using testing::IsEmpty;

constexpr const char* kKeys = "model: holt, history: 6h, scale: {target: 10, max: 90}";

class Checkpoints : public testing::Test, protected Rig {
 protected:
  void SetUp() override {
    store = OpenStorage(folder.path() / "storage");
    SetLoad([](Timestamp t) { return (t.time_since_epoch() % 47min < 3min ? 500 : 200) * Noise(t, 0.1); });
  }

  fs::path Only(std::string_view extension) const {
    fs::path found;
    for (const auto& entry : fs::directory_iterator(folder.path() / "storage")) {
      if (entry.path().extension() == extension) found = entry.path();
    }
    return found;
  }

  // How far back the reads have reached since this was last asked.
  Duration TakeReach() const {
    Timestamp earliest = now;
    for (const Query& query : std::exchange(source->queries, {})) earliest = std::min(earliest, query.grid.start);
    return now - earliest;
  }

  void RunAndSave() {
    StartAndCatchUp(kKeys);
    Play(20min);
    rule->Save();
    TakeReach();
  }
};

TEST_F(Checkpoints, ARestartGoesOnAsIfItHadNeverStopped) {
  RunAndSave();
  const Timestamp stopped = now;
  const std::vector<int> never_stopped = Play(2h);
  now = stopped + 15s;
  TakeReach();
  StartAndCatchUp(kKeys);
  EXPECT_LT(TakeReach(), 5min);
  EXPECT_EQ(Series().desired, never_stopped.front());
  EXPECT_EQ(Play(2h - 15s), std::vector(never_stopped.begin() + 1, never_stopped.end()));
}

TEST_F(Checkpoints, APeakThatCameAfterTheLastIsHeld) {
  SetLoad([peak = now + 22min](Timestamp t) { return t >= peak && t < peak + 30s ? 800 : 200; });
  RunAndSave();
  now += 4min;
  Start(kKeys);
  EXPECT_EQ(Series().desired, std::nullopt) << "the saved count may be too low";
  CatchUp();
  EXPECT_LT(TakeReach(), 10min);
  EXPECT_THAT(Play(3min), Each(Ge(80)));
}

TEST_F(Checkpoints, AreWrittenEveryFiveMinutes) {
  StartAndCatchUp(kKeys);
  int written = 0;
  for (int minute = 0; minute < 20; ++minute, Play(1min)) written += rule->SaveIfDue() ? 1 : 0;
  EXPECT_EQ(written, 4);
  EXPECT_EQ(rule->snapshot()->counters.last_checkpoint->bytes, fs::file_size(Only(".checkpoint")));
}

TEST_F(Checkpoints, OneThatIsDamagedAnywhereIsSetAside) {
  RunAndSave();
  const fs::path path = Only(".checkpoint");
  const std::string whole = ReadFile(path, SIZE_MAX);
  std::vector<std::string> damaged{"", whole.substr(0, whole.size() - 8),
                                   whole.substr(0, whole.size() - 8) + std::string(8, '\0')};
  for (std::size_t at = 0; at < whole.size(); at += 1 + at / 3) damaged.emplace_back(whole)[at] ^= 4;
  for (const std::string& bytes : damaged) {
    WriteFileAtomically(path, bytes);
    StartAndCatchUp(kKeys);
    ASSERT_GE(TakeReach(), 6h);
    ASSERT_EQ(rule->snapshot()->counters.storage_failures, 1);
    ASSERT_EQ(ReadFile(Only(".unusable"), SIZE_MAX), bytes);
  }
}

TEST_F(Checkpoints, SoIsOneThatIsOldOrFromTheFutureOrOfAnotherLoad) {
  const std::pair<Duration, const char*> cases[] = {
      {7h, kKeys}, {-1h, kKeys}, {0s, "model: holt, history: 6h, step: 30s, scale: {target: 10}"}};
  for (const auto& [later, keys] : cases) {
    RunAndSave();
    now += later;
    StartAndCatchUp(keys);
    EXPECT_GE(TakeReach(), 6h) << keys;
    EXPECT_THAT(Only(".checkpoint").string(), IsEmpty());
    EXPECT_EQ(rule->snapshot()->counters.storage_failures, 0);
  }
}

TEST_F(Checkpoints, OnlyAChangeOfTheLoadReadsTheHistoryAgain) {
  for (const bool restarts : {false, true}) {
    for (const char* change : {"scale: {target: 10, max: 15}", "scale: {target: 10, min: 70}", "scale: {target: 2}",
                               "scale: {target: 10, events: [{at: '00:00', for: 24h, min: 77}]}",
                               "horizon: 2h, scale: {target: 10, startup: 20m}"}) {
      RunAndSave();
      const std::string keys = fmt::format("model: holt, history: 6h, {}", change);
      restarts ? StartAndCatchUp(keys) : Reload(keys);
      EXPECT_LT(TakeReach(), 5min) << change;
      EXPECT_EQ(Series().state, State::kReady) << change;
      const int kept = *Series().desired;
      fs::remove(Only(".checkpoint"));
      StartAndCatchUp(keys);
      EXPECT_NEAR(kept, *Series().desired, 0.1 * kept) << change;
    }
  }
}

TEST_F(Checkpoints, AReloadOfTheBoundsChangesNothingElse) {
  RunAndSave();
  const Timestamp then = now;
  const std::vector<int> never_reloaded = Play(1h);
  now = then;
  StartAndCatchUp(kKeys);
  Reload("model: holt, history: 6h, scale: {target: 10, max: 91}");
  Reload("model: holt, history: 6h, scale: {target: 10, max: 92}");
  EXPECT_EQ(Play(1h), never_reloaded);
}

TEST_F(Checkpoints, ANewPolicyComesDownFromTheLastCount) {
  SetLoad(Constant(300));
  RunAndSave();
  Reload("model: holt, history: 6h, scale: {target: 100}");
  EXPECT_EQ(Series().desired, 30);
  EXPECT_EQ(Play(10min).back(), 3);
}

TEST_F(Checkpoints, ACountThatHasExpiredDoesNotComeBack) {
  const char* keys = "model: holt, history: 6h, scale: {target: 10, current: replicas}";
  SetLoad(Constant(300));
  SetCurrent(30);
  StartAndCatchUp(keys);
  rule->Save();
  ChangeLoad(20);
  SetCurrent(2);
  now += 3h;
  Start(keys);
  EXPECT_EQ(Series().desired, 2);
  CatchUp();
  EXPECT_THAT(Play(2min), Each(testing::Lt(10)));
}

TEST_F(Checkpoints, ACountStandsThroughAReloadWithoutALoadButWithinTheNewBounds) {
  SetLoad(Constant(300));
  RunAndSave();
  ChangeLoad(kGap);
  Play(30s);
  Reload("model: holt, history: 6h, scale: {target: 10, max: 25}");
  EXPECT_EQ(Series().desired, 25);
}

TEST_F(Checkpoints, AHigherMaximumHoldsThePeakThatTheOldOneCut) {
  SetLoad([peak = now + 1min](Timestamp t) { return t == peak ? 900 : 200; });
  StartAndCatchUp("model: holt, history: 6h, scale: {policy: reactive, target: 10, max: 10}");
  Play(2min);
  Reload("model: holt, history: 6h, scale: {policy: reactive, target: 10, max: 100}");
  EXPECT_EQ(Series().desired, 90);
}

// The file was written by RunAndSave. Here Prometheus has lost all but the last minutes, and the file must supply the
// rest.
TEST_F(Checkpoints, Version1OpensWhole) {
  RunAndSave();
  const SeriesStatus expected = Series();
  fs::copy_file(FORESAIL_SOURCE_DIR "/tests/rules/fixtures/v1.checkpoint", Only(".checkpoint"),
                fs::copy_options::overwrite_existing);
  SetLoad([load = source->series["load"][{}], since = now - 5min](Timestamp t) { return t < since ? kGap : load(t); });
  StartAndCatchUp(kKeys);
  EXPECT_EQ(Series().history_held, 6h);
  EXPECT_NEAR(Series().trail.load.front(), expected.trail.load.front(), 1e-3);
  EXPECT_NEAR(Series().accuracy->error, expected.accuracy->error, 0.01);
  EXPECT_EQ(Series().desired, expected.desired);
  EXPECT_EQ(Series().counts.Read(now, 2min).front().time, expected.counts.Read(now, 2min).front().time);
}

}  // namespace
}  // namespace foresail
