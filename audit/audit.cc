#include "audit/audit.h"

#include <fmt/format.h>

#include <atomic>
#include <thread>

#include "audit/examine.h"
#include "engine/settings.h"
#include "series/error.h"

namespace foresail::audit {
namespace {

using namespace std::chrono_literals;

constexpr Duration kShortestHistory = 36h;

void ChooseCluster(GentleSource& source, const std::string& chosen, Timestamp now) {
  const std::optional<Clusters> clusters = FindClusters(source, now);
  const bool has_several = clusters && clusters->names.size() > 1;
  if (chosen.empty() && !has_several) return;
  if (!clusters)
    throw InputError("--cluster: no label of this store names a cluster; check the URL, or remove the flag");
  if (chosen.empty() || std::ranges::count(clusters->names, chosen) == 0) {
    throw InputError(fmt::format("the store has {}, by the label {}; give --cluster with one of: {}",
                                 chosen.empty() ? "several clusters" : "no such cluster", clusters->label,
                                 fmt::join(clusters->names, ", ")));
  }
  if (has_several) source.KeepTo({Matcher::Type::kEqual, clusters->label, chosen});
}

Presence CheckedPresence(SeriesSource& source, const Scope& scope, Timestamp now) {
  const Duration span = EngineSettings{}.history;
  const std::optional<Presence> presence = FindPresence(source, scope.name_spaces, now, span);
  if (!presence && !scope.name_spaces.empty() && FindPresence(source, {}, now, span)) {
    throw InputError(
        fmt::format("--namespace: kube-state-metrics shows no Deployment or StatefulSet in {}; check the spelling",
                    fmt::join(scope.name_spaces, " or ")));
  }
  if (!presence) {
    throw InputError(
        "Prometheus has no recent kube_deployment_spec_replicas; install kube-state-metrics and have it scraped, with "
        "honor_labels, or give the URL of the Prometheus that does");
  }
  if (const Duration length = presence->last - presence->first; length < kShortestHistory) {
    throw InputError(fmt::format(
        "Prometheus has {} of kube-state-metrics, and an audit needs {}; wait, or raise --storage.tsdb.retention.time",
        FormatDuration(std::chrono::floor<std::chrono::minutes>(length)), FormatDuration(kShortestHistory)));
  }
  return *presence;
}

Timestamp TestFrom(const Scope& scope, const Presence& presence) {
  const Timestamp latest = presence.last - 2h;
  if (!scope.test_from) {
    // Part of a day could be just the night.
    const auto days =
        std::max(std::chrono::round<std::chrono::days>((presence.last - presence.first) / 5), std::chrono::days(1));
    return std::chrono::floor<std::chrono::minutes>(presence.last - days);
  }
  if (*scope.test_from >= presence.first && *scope.test_from <= latest)
    return std::chrono::floor<std::chrono::minutes>(*scope.test_from);
  throw InputError(
      fmt::format("--test-from: choose a time from {} to {}", FormatTime(presence.first), FormatTime(latest)));
}

auto RankOf(const Finding& finding) {
  const double cores = finding.cores.value_or(0);
  const double gain = finding.verdict == Verdict::kProtects ? *finding.actual->late : cores * finding.ReplicasSaved();
  return std::tuple(finding.verdict, -gain, -cores * finding.ReplicasToConfirm(), finding.target());
}

}  // namespace

Results Audit(GentleSource& source, const Scope& scope, const std::stop_token& stop,
              const std::function<void(std::size_t, std::size_t)>& on_progress) {
  const Timestamp now = std::chrono::floor<std::chrono::seconds>(WallClock());
  ChooseCluster(source, scope.cluster, now);
  const Presence presence = CheckedPresence(source, scope, now);
  const Examination examination{source, presence, TestFrom(scope, presence), stop};
  const std::vector<DiscoveredWorkload> workloads =
      DiscoverWorkloads(source, scope.name_spaces, scope.autoscalers, presence.last);

  Results results{examination.test_from, presence.last};
  std::mutex mutex;
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t i = next++; i < workloads.size(); i = next++) {
      Finding finding = Examine(workloads[i], examination);
      if (stop.stop_requested()) return;
      const std::scoped_lock lock(mutex);
      results.findings.push_back(std::move(finding));
      on_progress(results.findings.size(), workloads.size());
    }
  };
  on_progress(0, workloads.size());
  std::vector<std::jthread> workers(scope.concurrency);
  for (std::jthread& worker : workers) worker = std::jthread(work);
  workers.clear();

  results.left_out = workloads.size() - results.findings.size();
  std::ranges::sort(results.findings, {}, RankOf);
  return results;
}

}  // namespace foresail::audit
