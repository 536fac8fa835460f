#include <gmock/gmock.h>

#include "inference/features/seasons.h"
#include "tests/inference/generated_series.h"

namespace foresail {
namespace {

using namespace std::chrono_literals;

// The clocks of Berlin go forward on 29 March 2026, and back on 25 October. Both are Sundays.
class Office : public testing::Test {
 protected:
  // Records the three weeks up to five to nine on that day. The office is busy on weekdays from nine, by `zone`.
  void LiveUntilMorningOf(const std::string& day, const Calendar& told, const std::string& zone = "Europe/Berlin") {
    const LocalClock office{Calendar(zone, closed)};
    const StepIndex end = StepAt(ParseTimeIn(zone, day + " 08:55"), kStep);
    series = Variates(21 * kDay, 120, 0);
    series.clock.calendar = told;
    for (StepIndex step = end - 21 * kDay; step < end; ++step) {
      const LocalClock::Time time = office.At(StartOf(step, kStep));
      const bool is_off = office.calendar.IsDayOff(std::chrono::floor<std::chrono::days>(time));
      const double load = is_off ? 100 : OfficeHours(Timestamp(time.time_since_epoch()));
      series.load.Set(step, static_cast<float>(load * Noise(StartOf(step, kStep), 0.03)));
    }
    // It is measured twice a day, so this is the least that it may have seen.
    series.MeasureShape({}, end - kDay / 2);
  }

  Band FivePastNine() const { return Walk(series, MakeModelSet({}, nullptr)).Latest()->bands[10]; }

  std::vector<Calendar::Day> closed;
  Variates series;
};

TEST_F(Office, OpensByItsOwnClockOnTheFirstMorningAfterThatHasChanged) {
  for (const char* monday : {"2026-03-30", "2026-10-26"}) {
    LiveUntilMorningOf(monday, Calendar("Europe/Berlin", {}));
    EXPECT_NEAR(FivePastNine().p50, 500, 75) << monday;
    EXPECT_EQ(series.clock.changed_by, 0h);
  }
}

TEST_F(Office, ShowsTheChangeWithinADayWhenItsZoneIsNotGiven) {
  for (const auto& [day, by] : {std::pair{"2026-03-31", 1h}, {"2026-04-08", 1h}, {"2026-10-27", -1h}}) {
    LiveUntilMorningOf(day, {});
    EXPECT_EQ(series.clock.changed_by, by) << day;
    EXPECT_NEAR(FivePastNine().p50, 500, 75) << day;
  }
}

TEST_F(Office, ThatKeepsToUtcShowsThatItIgnoredTheChangeOfItsZone) {
  LiveUntilMorningOf("2026-03-31", Calendar("Europe/Berlin", {}), "UTC");
  EXPECT_NEAR(FivePastNine().p50, 500, 75);
}

TEST_F(Office, IsStillExpectedToOpenAfterADayOnWhichItDidNot) {
  closed = {ParseDate("2026-03-18")};
  LiveUntilMorningOf("2026-03-19", {});
  EXPECT_EQ(series.clock.changed_by, 0h);
  EXPECT_GT(FivePastNine().p50, 400);
}

TEST_F(Office, IsNotExpectedToOpenOnAHoliday) {
  closed = {ParseDate("2026-03-18")};
  LiveUntilMorningOf("2026-03-18", Calendar("Europe/Berlin", {}));
  EXPECT_GT(FivePastNine().p50, 400);
  LiveUntilMorningOf("2026-03-18", Calendar("Europe/Berlin", closed));
  EXPECT_LT(FivePastNine().p90, 120);
}

TEST_F(Office, DoesNotLearnAWeekOfHolidaysAsWeekdays) {
  for (Calendar::Day day = ParseDate("2026-03-09"); day <= ParseDate("2026-03-16"); ++day) closed.push_back(day);
  LiveUntilMorningOf("2026-03-17", Calendar("Europe/Berlin", closed));
  EXPECT_NEAR(FivePastNine().p50, 500, 75);
}

TEST(LocalClock, BelievesAShiftInJanuaryOnlyOnItsSecondDay) {
  for (const Duration by : {1h, -1h}) {
    const auto shift_after = [&](int odd_days, std::int64_t steps) {
      const auto load = [&](Timestamp t) {
        return NoisyOfficeHours(t >= kMonday + 8 * 24h && t < kMonday + (8 + odd_days) * 24h ? t + by : t);
      };
      return Generate(8 * kDay + steps, load).clock.changed_by;
    };
    for (const std::int64_t steps : {kDay / 2, kDay, kDay + 400, 2 * kDay})
      EXPECT_EQ(shift_after(1, steps), 0h) << steps;
    EXPECT_EQ(shift_after(2, 2 * kDay), by);
  }
}

TEST(LocalClock, FindsNoChangeInNoiseOrInOneSurgeThatCameAnHourEarly) {
  EXPECT_EQ(Generate(10 * kDay, [](Timestamp t) { return 100 * Noise(t, 0.2); }).clock.changed_by, 0h);
  const auto surges = [](Timestamp t) {
    const Duration since = t - kMonday - 8 * 24h - 3h;
    return NoisyOfficeHours(t) + (since >= 0h && since % 23h < 30min ? 1000 : 0);
  };
  EXPECT_EQ(Generate(9 * kDay + 600, surges).clock.changed_by, 0h);
}

}  // namespace
}  // namespace foresail
