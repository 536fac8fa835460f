#pragma once

#include <bitset>
#include <memory>
#include <string>
#include <vector>

#include "series/time.h"

namespace foresail {

// A time of day on some days of each week, by the clocks of one place.
struct WeeklyTime {
  std::bitset<7> days;  // From Monday.
  Duration time_of_day{};
  std::string zone;  // One that passes CheckZone.

  // The latest such time that is not after `time`. When the clocks skip it, it comes as they change; when they pass it
  // twice, it comes the first time. There must be a day.
  Timestamp LatestBy(Timestamp time) const;

  bool operator==(const WeeklyTime&) const = default;
};

// The clocks and the days off of the place whose life a load follows. Copies are cheap.
class Calendar {
 public:
  using Day = std::chrono::local_days;

  Calendar() = default;  // UTC, with no holidays.
  // Throws as CheckZone does.
  Calendar(const std::string& zone, std::vector<Day> holidays);

  // How far its clocks are ahead of UTC.
  Duration OffsetAt(Timestamp time) const;

  bool IsHoliday(Day day) const;
  // A Saturday, a Sunday or a holiday.
  bool IsDayOff(Day day) const;

  std::string zone() const;
  std::vector<Day> holidays() const;

  bool operator==(const Calendar& other) const { return zone() == other.zone() && holidays() == other.holidays(); }

 private:
  struct Place;
  std::shared_ptr<const Place> place_;
};

// Throws InputError unless it is a name such as Europe/Paris.
void CheckZone(const std::string& zone);

// As ParseTime, but a date or a time with no offset, such as 2026-11-27 09:00, is read in `zone`.
Timestamp ParseTimeIn(const std::string& zone, const std::string& text);

// Such as 2026-12-25. Throws InputError.
Calendar::Day ParseDate(const std::string& text);

// From 00:00 to 23:59:59. Throws InputError.
Duration ParseTimeOfDay(const std::string& text);

}  // namespace foresail
