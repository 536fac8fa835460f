#include "kubernetes/read/cron.h"

#include <gmock/gmock.h>

#include "tests/support/refusal.h"

namespace foresail {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Optional;

// `days` runs from Sunday back to Monday.
Event Spell(const char* days, Duration at, Duration length) {
  return {WeeklyTime{std::bitset<7>(days), at, "UTC"}, length};
}

TEST(Cron, ASpellRunsFromAStartToTheNextEnd) {
  const auto spells = [](const char* start, const char* end) { return WeeklySpells(start, end, "UTC"); };
  EXPECT_THAT(spells("30 8 * * MON-fri", "0 18 * * 1-5"),
              Optional(ElementsAre(Spell("0011111", 8h + 30min, 9h + 30min))));
  EXPECT_THAT(spells("0 22 * * *", "0 6 * * *"), Optional(ElementsAre(Spell("1111111", 22h, 8h))));
  EXPECT_THAT(spells("0 20 * * 5", "0 6 * * 1"), Optional(ElementsAre(Spell("0010000", 20h, 58h))));
  EXPECT_THAT(spells("0 8,9 * * 0", "0 10 * * 0"), Optional(ElementsAre(Spell("1000000", 8h, 2h))));
  EXPECT_THAT(spells("0 */12 * * *", "15 * * * *"),
              Optional(ElementsAre(Spell("1111111", 0h, 15min), Spell("1111111", 12h, 15min))));
}

TEST(Cron, DatesAreNotWeekly) { EXPECT_FALSE(WeeklySpells("0 8 1 * *", "0 9 1 * *", "UTC")); }

TEST(Cron, WhatIsMalformedIsRefused) {
  for (const char* cron : {"", "0 8 * *", "60 8 * * *", "0 9-8 * * *", "0 8 * * someday", "*/0 8 * * *"}) {
    EXPECT_THAT(RefusalOf([&] { WeeklySpells(cron, "0 9 * * *", "UTC"); }), HasSubstr("is no schedule")) << cron;
  }
}

}  // namespace
}  // namespace foresail
