#include "engine/count_log.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "io/archive.h"

namespace foresail {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

constexpr Duration kKeepFor = 2min;

class Counts : public testing::Test {
 protected:
  void Evaluate(std::optional<int> count, Cause cause = Cause::kForecast) {
    now += 1min;
    log.Note({now, count, std::string(NameOf(cause))}, cause, kKeepFor);
  }

  std::vector<std::string> Read() const {
    std::vector<std::string> lines;
    for (const CountChange& change : log.Read(now, kKeepFor))
      lines.push_back(fmt::format("{}: {}", change.time.time_since_epoch() / 1min, change.count.value_or(-1)));
    return lines;
  }

  Timestamp now;
  CountLog log;
};

TEST_F(Counts, HoldsEachChangeAndNothingFromBeforeTheFirstCount) {
  for (const std::optional<int> count : {std::optional<int>(), {5}, {5}, {7}, {}, {}, {7}}) Evaluate(count);
  EXPECT_THAT(Read(), ElementsAre("2: 5", "4: 7", "5: -1", "7: 7"));
}

TEST_F(Counts, NotesWhenAnUnusualCauseKeepsTheCount) {
  using enum Cause;
  for (const Cause cause : {kForecast, kSteady, kHold, kIncident, kIncident, kHold, kForecast}) Evaluate(40, cause);
  EXPECT_THAT(Read(), ElementsAre("1: 40", "4: 40", "6: 40"));
  EXPECT_EQ(log.Read(now, kKeepFor).at(1).reason, "incident");
}

TEST_F(Counts, ACountThatNoEvaluationRenewedHasExpired) {
  Evaluate(5);
  now += 9min;
  EXPECT_THAT(Read(), ElementsAre("1: 5", "3: -1"));
  Evaluate(5);
  EXPECT_THAT(Read(), ElementsAre("1: 5", "3: -1", "11: 5"));
}

TEST_F(Counts, KeepsADayAndTheCountThatStoodAtItsStart) {
  for (int minute = 1; minute <= 1440; ++minute) Evaluate(minute / 10);
  const std::size_t size = ToBytes(log).size();
  for (int minute = 1441; minute <= 5 * 1440 + 5; ++minute) Evaluate(minute / 10);
  EXPECT_EQ(Read().front(), "5760: 576");
  EXPECT_EQ(Read().size(), 145);
  EXPECT_LT(ToBytes(log).size(), 1.3 * size);
}

TEST_F(Counts, ACopyDoesNotChangeWithTheOriginal) {
  Evaluate(5);
  const CountLog copy = log;
  Evaluate(6);
  EXPECT_EQ(copy.Read(now, kKeepFor).size(), 1);
}

}  // namespace
}  // namespace foresail
