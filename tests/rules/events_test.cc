#include <gmock/gmock.h>

#include "tests/rules/rig.h"

namespace foresail {
namespace {

using namespace std::chrono_literals;
using testing::Each;

class Events : public testing::Test, protected Rig {
 protected:
  void StartAt(const char* time, std::string_view event, FakeSource::Values load = Constant(40)) {
    now = ParseTime(time);
    SetLoad(std::move(load));
    StartAndCatchUp(
        fmt::format("model: seasonal, history: 3d, scale: {{target: 10, max: 90, events: [{{{}}}]}}", event));
  }

  // The first and the last evaluation of the next hours at which the floor of 20 sets the count.
  std::string FloorTimes(Duration length) {
    std::vector<Timestamp> times;
    for (const Timestamp end = now + length; now < end;) {
      if (Play(15s).back() == 20) times.push_back(now);
    }
    if (times.empty()) return "never";
    EXPECT_EQ(times.back() - times.front(), (std::ssize(times) - 1) * 15s) << "it lapsed in between";
    return FormatTime(times.front()) + " " + FormatTime(times.back());
  }
};

constexpr const char* kSaturdayNight = "days: [Sat], at: '23:30', for: 4h, timezone: Europe/Paris, min: 20";

TEST_F(Events, HoldAcrossMidnightAndAChangeOfTheClocks) {
  StartAt("2026-03-28T22:00:00Z", kSaturdayNight);  // Paris loses an hour at 01:00 UTC.
  EXPECT_EQ(FloorTimes(6h), "2026-03-28T22:27:00Z 2026-03-29T02:29:45Z");
  StartAt("2026-10-24T21:00:00Z", kSaturdayNight);  // And gains it back.
  EXPECT_EQ(FloorTimes(6h), "2026-10-24T21:27:00Z 2026-10-25T01:29:45Z");
  EXPECT_EQ(Series().desired, 4);
  StartAt("2026-10-25T22:00:00Z", kSaturdayNight);
  EXPECT_EQ(FloorTimes(1h), "never");
}

TEST_F(Events, AtATimeThatTheClocksSkipOrRepeatComeOnce) {
  const char* event = "at: '02:30', for: 20m, timezone: Europe/Paris, min: 20";
  StartAt("2026-03-29T00:00:00Z", event);
  EXPECT_EQ(FloorTimes(3h), "2026-03-29T00:57:00Z 2026-03-29T01:19:45Z");
  StartAt("2026-10-25T00:00:00Z", event);
  EXPECT_EQ(FloorTimes(3h), "2026-10-25T00:27:00Z 2026-10-25T00:49:45Z");
}

TEST_F(Events, OfOneTimeAreReadInTheirZoneAndSurviveARestart) {
  const char* event = "from: 2026-11-27 09:00, to: 2026-11-27 10:00, timezone: America/New_York, min: 20";
  StartAt("2026-11-27T13:00:00Z", event);
  EXPECT_EQ(FloorTimes(3h), "2026-11-27T13:57:00Z 2026-11-27T14:59:45Z");
  StartAt("2026-11-27T14:30:00Z", event);
  EXPECT_EQ(Series().explanation, "20 replicas, because a planned event asks for them; 4 would do for now.");
}

TEST_F(Events, MultiplyTheOrdinaryLoadAndNotTheirOwn) {
  const Timestamp start = ParseTime("2026-11-27T08:00:00Z");
  StartAt("2026-11-27T07:50:00Z", "from: 2026-11-27T08:00:00Z, for: 3h, factor: 1.5",
          [=](Timestamp t) { return OfficeHours(t) * (t >= start ? 1.2 : 1); });
  EXPECT_THAT(Play(6min + 45s), Each(10));
  EXPECT_THAT(Play(1min), Each(15));
  EXPECT_THAT(Series().explanation, testing::HasSubstr("a planned event brings 150"));
  EXPECT_EQ(Play(45min).back(), 15);
  EXPECT_EQ(Play(1h).back(), 75);
}

TEST_F(Events, AreNamedInTheExplanation) {
  StartAt("2026-11-27T14:30:00Z", "name: sale, from: 2026-11-27 14:00, for: 2h, min: 20");
  EXPECT_EQ(Series().explanation, "20 replicas, because the event sale asks for them; 4 would do for now.");
}

TEST_F(Events, WithAFactorUnder1CallOffTheUsualRiseButNotARealOne) {
  const Timestamp today = ParseTime("2026-11-27T00:00:00Z");
  const auto closed_today = [=](Timestamp t) { return t < today ? OfficeHours(t) : 100; };
  const char* event = "name: strike, from: 2026-11-27 08:00, for: 10h, factor: 0.3";
  StartAt("2026-11-27T08:50:00Z", "from: 2026-01-01, for: 1h, min: 1", closed_today);
  EXPECT_GE(Play(9min).back(), 50);
  StartAt("2026-11-27T08:50:00Z", event, closed_today);
  EXPECT_EQ(Play(9min).back(), 15);
  EXPECT_THAT(Series().explanation, testing::HasSubstr("the event strike brings 150"));
  ChangeLoad(400);
  EXPECT_THAT(Play(5min), Each(testing::Ge(40)));
  StartAt("2026-11-27T08:50:00Z", "from: 2026-11-27 08:00, for: 10h, factor: 0", closed_today);
  EXPECT_EQ(Play(9min).back(), 15) << "the load that is left, with room to grow";
}

TEST_F(Events, ThatComeDailyDoNotMultiplyYesterdays) {
  StartAt("2026-11-27T08:50:00Z", "at: '09:00', for: 8h, factor: 6", OfficeHours);
  EXPECT_EQ(Play(1h).back(), 60);
}

}  // namespace
}  // namespace foresail
