#include <gmock/gmock.h>

#include "tests/rules/rig.h"

namespace foresail {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

constexpr const char* kAuto =
    "model: naive, history: 3d, scale: {capacity: auto, ready: replicas, current: replicas, "
    "goal: {query: latency, below: 300ms}, search: {every: 1h}}";

// A load of 1,000 has run on 20 replicas, which can carry 80 each.
class Capacities : public testing::Test, protected Rig {
 protected:
  Capacities() {
    SetLoad(Constant(1000));
    source->series["replicas"][{}] = [this](Timestamp t) { return ReplicasAt(t); };
    source->series["latency"][{}] = [this](Timestamp t) { return 1000 / ReplicasAt(t) > 80 ? 2 : 0.1; };
  }

  double ReplicasAt(Timestamp time) const { return std::prev(counts.upper_bound(time))->second; }

  void Follow(Duration length) {
    for (const Timestamp end = now + length; now < end;) counts[now + 16s] = Play(15s).back();
  }

  std::map<Timestamp, double> counts{{Timestamp{}, 20}};
};

TEST_F(Capacities, ComeFromPromqlForEachSeries) {
  source->series["load"] = {{{{"app", "a"}}, Constant(700)}, {{{"app", "b"}}, Constant(700)}};
  source->series["rated"] = {{{{"app", "a"}}, Constant(100)}, {{{"app", "b"}}, Constant(0)}};
  StartAndCatchUp("model: naive, history: 1h, scale: {capacity: rated}");
  EXPECT_EQ(Play(10min).back(), 8);
  EXPECT_EQ(Series(1).desired, std::nullopt);
  EXPECT_THAT(Series(1).explanation, HasSubstr("capacity is 0; make its query give a number above 0"));
}

TEST_F(Capacities, GiveNoCountUntilTheWholeHistoryIsRead) {
  Start(kAuto);
  EXPECT_EQ(Series().desired, std::nullopt);
  EXPECT_THAT(Series().explanation, HasSubstr("being learnt"));
  CatchUp();
  EXPECT_EQ(Series().learnt->capacity, 50);
  EXPECT_EQ(Series().state, State::kReady);
  EXPECT_EQ(Series().desired, 21);
}

TEST_F(Capacities, SayWhatAYoungSeriesLacks) {
  SetLoad([born = now - 2h](Timestamp t) { return t < born ? kGap : 1000; });
  StartAndCatchUp(kAuto);
  EXPECT_EQ(Series().desired, std::nullopt);
  EXPECT_THAT(Series().explanation, HasSubstr("needs over 6h of load and ready replicas, with the goal met"));
}

TEST_F(Capacities, DoNotDriftUpInShadow) {
  StartAndCatchUp(kAuto);
  Play(12h);
  EXPECT_EQ(Series().learnt->capacity, 50);
  EXPECT_EQ(Series().learnt->state, SearchState::kNotFollowed);
}

TEST_F(Capacities, ThatWereFoundOutlastARestartAndANewPolicy) {
  store = OpenStorage(folder.path() / "store");
  StartAndCatchUp(kAuto);
  Follow(5h);
  const double found = Series().learnt->capacity;
  EXPECT_GT(found, 60);
  rule->Save();
  StartAndCatchUp(kAuto);
  EXPECT_EQ(Series().learnt->capacity, found);

  std::string keys = kAuto;
  Reload(keys.insert(keys.size() - 1, ", objective: 0.999"));
  EXPECT_EQ(Series().learnt->capacity, found);
  Reload(keys.replace(keys.find("300ms"), 5, "50ms"));
  EXPECT_EQ(Series().desired, std::nullopt) << "the new goal has never held";
  EXPECT_THAT(Series().explanation, HasSubstr("the signal is 0.1, and the limit 0.05"));
}

TEST_F(Capacities, TakeALimitAsPeopleWriteIt) {
  for (const auto& [text, limit] : {std::pair{"300ms", 0.3}, {"2m", 120}, {"1.5%", 0.015}, {"1000", 1000}}) {
    Start(fmt::format("scale: {{capacity: 70, ready: replicas, goal: {{query: latency, below: {}}}}}", text));
    EXPECT_DOUBLE_EQ(rule->config().engine.policy->goal->limit, limit);
  }
}

}  // namespace
}  // namespace foresail
