// For `scripts/bench capacity`: runs every kind of service on one trace, and prints the figures of each as JSON.

#include <fmt/format.h>

#include <algorithm>
#include <iostream>

#include "bench/capacity/loop.h"
#include "io/json.h"
#include "series/hash.h"

namespace foresail::capacity {
namespace {

using namespace std::chrono_literals;

constexpr Duration kScored = 72h;
constexpr Duration kReleaseBeforeEnd = 108h;

double MeanReplicasAtEnd(std::span<const Tick> ticks) {
  ticks = ticks.last(kScored / kTick);
  double sum = 0;
  for (const Tick& tick : ticks) sum += tick.replicas;
  return sum / static_cast<double>(ticks.size());
}

double ShareOfLoad(std::span<const Tick> ticks, bool Tick::*counts) {
  double part = 0;
  double whole = 0;
  for (const Tick& tick : ticks) {
    part += tick.*counts ? tick.load : 0;
    whole += tick.load;
  }
  return part / whole;
}

Duration LongestAtOverTwice(std::span<const Tick> ticks, std::span<const Tick> told, bool on_any_tactic) {
  Duration longest{};
  Duration run{};
  for (std::size_t i = 0; i < ticks.size(); ++i) {
    const bool counts = on_any_tactic || ticks[i].tactic == told[i].tactic;
    run = counts && ticks[i].replicas > 2 * told[i].replicas ? run + kTick : 0s;
    longest = std::max(longest, run);
  }
  return longest;
}

// From the first time that a slower release makes any load late, until the capacity is a tenth lower.
std::optional<double> MinutesToNotice(std::span<const Tick> since_release) {
  const auto late = std::ranges::find_if(since_release, &Tick::is_late);
  const auto noticed = std::find_if(late, since_release.end(), [&](const Tick& tick) {
    return tick.capacity < 0.9 * since_release.front().capacity;
  });
  return noticed == since_release.end() ? std::nullopt : std::optional(Seconds((noticed - late) * kTick) / 60);
}

void Score(Loops& loops, Kind kind, std::uint64_t seed, JsonWriter& json) {
  const Timestamp release = loops.end() - kReleaseBeforeEnd;
  const HiddenService service(kind, release, seed);
  const std::vector<Tick> search = loops.Run(service, Scaler::kSearch);
  const std::vector<Tick> told = loops.Run(service, Scaler::kTold);
  const std::vector<Tick> hpa = loops.Run(service, Scaler::kHpa);
  json.Field("kind", NameOf(kind));
  json.Field("vs_known", MeanReplicasAtEnd(search) / MeanReplicasAtEnd(told));
  json.Field("vs_hpa50", MeanReplicasAtEnd(search) / MeanReplicasAtEnd(hpa));
  json.Field("late", ShareOfLoad(search, &Tick::is_late));
  json.Field("told_late", ShareOfLoad(told, &Tick::is_late));
  json.Field("hpa50_late", ShareOfLoad(hpa, &Tick::is_late));
  json.Field("in_breach", ShareOfLoad(search, &Tick::is_breach));
  json.Field("told_in_breach", ShareOfLoad(told, &Tick::is_breach));
  json.Field("first_capacity", search.front().capacity / service.Capacity(loops.handover()));
  json.Field("last_capacity", search.back().capacity / service.Capacity(loops.end()));
  json.Field("minutes_at_over_twice", Seconds(LongestAtOverTwice(search, told, true)) / 60);
  json.Field("minutes_at_over_twice_on_same_tactic", Seconds(LongestAtOverTwice(search, told, false)) / 60);
  if (kind == Kind::kSlower)
    json.Field("minutes_to_notice", MinutesToNotice(std::span(search).last(kReleaseBeforeEnd / kTick)));
}

}  // namespace
}  // namespace foresail::capacity

int main(int argc, char** argv) try {
  using namespace foresail;
  using namespace foresail::capacity;
  if (argc != 3) throw std::invalid_argument("Usage: capacity_worker TRACE.csv SEED");
  const Recording load = Recording::FromTrace(ReadTrace(argv[1]), 1min);
  Loops loops(load, ModelKind::kAuto);
  if (loops.end() - loops.handover() <= kReleaseBeforeEnd) throw std::invalid_argument("a trace needs 8 days");
  JsonWriter json;
  json.Objects(kKinds, [&](Kind kind) { Score(loops, kind, StableHash(argv[2]), json); });
  fmt::print("{}\n", json.Text());
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
