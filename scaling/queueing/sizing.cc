#include "scaling/queueing/sizing.h"

#include <algorithm>
#include <array>
#include <future>

#include "scaling/queueing/bisect.h"
#include "scaling/queueing/queue.h"

namespace foresail {
namespace {

constexpr int kCandidatesPerRound = 4;

// With fewer requests in service than this, a candidate is solved sooner than a thread starts.
constexpr double kErlangsWorthAThread = 1e6;

}  // namespace

bool Suffices(int replicas, double load, const Slo& slo) {
  const double spare = replicas * slo.service.Saturation() - load;
  if (spare <= 0) return false;
  // Most often the goal would hold even if every request had to wait, and then there is no need to solve the queue.
  if (!slo.percentile && slo.service.time + WaitCorrection(slo.service) / spare <= slo.latency) return true;
  return Queue(load, slo.service, replicas).Meets(slo.latency, slo.percentile);
}

int FewestReplicas(double load, const Slo& slo) {
  if (load == 0) return 0;
  const double saturated = load / slo.service.Saturation();
  if (saturated >= kMostReplicas || !IsAttainable(slo)) return kOutOfReach;
  const int barely_stable = static_cast<int>(saturated) + 1;
  if (Suffices(barely_stable, load, slo)) return barely_stable;
  Queue queue(load, slo.service, barely_stable);
  while (queue.replicas() < kOutOfReach && !queue.Meets(slo.latency, slo.percentile)) queue.AddReplica();
  return queue.replicas();
}

int SearchReplicas(double load, const Slo& slo, int min, int max) {
  if (load == 0) return min;
  if (!IsAttainable(slo)) return kOutOfReach;
  const auto launch = load * slo.service.time < kErlangsWorthAThread ? std::launch::deferred : std::launch::async;
  int too_few = min - 1;
  int enough = max + 1;
  while (enough - too_few > 1) {
    const int count = std::min(kCandidatesPerRound, enough - too_few - 1);
    std::array<int, kCandidatesPerRound> candidates{};
    std::array<std::future<bool>, kCandidatesPerRound> verdicts;
    for (int i = 0; i < count; ++i) {
      candidates[i] = too_few + (i + 1) * (enough - too_few) / (count + 1);
      verdicts[i] = std::async(launch, Suffices, candidates[i], load, slo);
    }
    for (int i = 0; i < count && candidates[i] < enough; ++i) (verdicts[i].get() ? enough : too_few) = candidates[i];
  }
  return enough > max ? kOutOfReach : enough;
}

double BreakingLoad(int replicas, const Slo& slo) {
  if (!IsAttainable(slo)) return 0;
  return Bisect(0, replicas * slo.service.Saturation(), [&](double load) { return Suffices(replicas, load, slo); });
}

}  // namespace foresail
