#include <fmt/format.h>

#include <cmath>

#include "audit/report/report.h"
#include "simulation/replay/advice.h"

namespace foresail::audit {
namespace {

std::string Minutes(Duration time) { return FormatDuration(std::chrono::ceil<std::chrono::minutes>(time)); }
std::string ToTheMinute(Timestamp time) { return FormatTime(std::chrono::floor<std::chrono::minutes>(time)); }

std::string Workloads(std::size_t count) { return fmt::format("{} workload{}", count, count == 1 ? "" : "s"); }

std::string Describe(const Amount& amount, const Price& price) {
  return fmt::format("{:.1f} replicas and {:.1f} cores, worth {:.0f} a month", std::abs(amount.replicas),
                     std::abs(amount.cores), std::abs(amount.cores) * price.per_core);
}

void Add(Amount& amount, double replicas, const Finding& finding) {
  amount.replicas += replicas;
  amount.cores += replicas * finding.cores.value_or(0);
}

std::string ReplicasOf(const std::optional<Score>& score) {
  return score ? fmt::format("{:.1f}", score->mean_replicas) : "-";
}
std::string ShortOf(const std::optional<Score>& score) {
  return score && score->late ? Minutes(score->short_for) : "-";
}

std::string Describe(const Scorecard::Shadow& shadow) {
  return fmt::format(
      "In shadow, from {} to {}, Foresail recommended {:.1f} replicas where {:.1f} ran. That would have avoided {} "
      "short of capacity, and caused {}.",
      ToTheMinute(shadow.from), ToTheMinute(shadow.to), shadow.recommended.mean_replicas, shadow.ran.mean_replicas,
      Minutes(shadow.avoided), Minutes(shadow.caused));
}

std::string Describe(const Scorecard::Handover& handover) {
  std::string after =
      fmt::format("Since the handover, at about {}, it has run {:.1f} replicas, with {} of the load late.",
                  ToTheMinute(handover.time), handover.after.mean_replicas, FormatShare(*handover.after.late));
  if (!handover.before) return after;
  return fmt::format("{} Before, it ran {:.1f}, with {} late. The load is {:.0f}% of what it was.", after,
                     handover.before->mean_replicas, FormatShare(*handover.before->late), 100 * handover.load_ratio);
}

}  // namespace

Totals::Totals(const Results& results) {
  for (const Finding& finding : results.findings) {
    ++verdicts[static_cast<std::size_t>(finding.verdict)];
    if (finding.actual) Add(running, finding.actual->mean_replicas, finding);
    Add(to_confirm, finding.ReplicasToConfirm(), finding);
    if (finding.verdict == Verdict::kSaves) Add(saved, finding.ReplicasSaved(), finding);
    if (finding.verdict != Verdict::kProtects) continue;
    Add(for_safety, -finding.ReplicasSaved(), finding);
    short_before += finding.actual->short_for;
    short_after += finding.foresail->short_for;
  }
}

std::vector<std::string> Summary(const Results& results, const Price& price) {
  const Totals totals(results);
  const auto [saves, protects, keep, unknown] = totals.verdicts;
  std::vector<std::string> lines;
  if (results.left_out > 0)
    lines.push_back(fmt::format("The audit was stopped, and leaves out {}.", Workloads(results.left_out)));
  if (results.findings.empty()) return lines;
  lines.push_back(fmt::format("From {} to {}, {} ran {}.", ToTheMinute(results.start), ToTheMinute(results.end),
                              Workloads(results.findings.size()), Describe(totals.running, price)));
  lines.push_back(saves == 0 ? "No workload is worth handing over for a saving alone."
                             : fmt::format("The history proves a saving on {}: {}.", Workloads(saves),
                                           Describe(totals.saved, price)));
  if (protects > 0) {
    lines.push_back(
        fmt::format("Foresail would protect {}, cutting the time short of capacity from {} to {}. That {} {}.",
                    Workloads(protects), Minutes(totals.short_before), Minutes(totals.short_after),
                    totals.for_safety.cores > 0 ? "costs" : "also saves", Describe(totals.for_safety, price)));
  }
  if (totals.to_confirm.replicas > 0)
    lines.push_back(
        fmt::format("If a search confirms that pods can run hotter (capacity: auto), that saves another {}.",
                    Describe(totals.to_confirm, price)));
  lines.push_back(fmt::format(
      "Keep as it is: {}. Unknown: {}. A requested core {}.", keep, unknown,
      price.is_given ? fmt::format("costs {:g} a month", price.per_core)
                     : fmt::format("is taken to cost {:g} a month; give --price-per-core", price.per_core)));
  return lines;
}

TextTable WorkloadTable(const Results& results, const Price& price) {
  TextTable table{{"Workload", "Verdict", "Ran", "Simulated", "Foresail", "Was short", "Would be", "Cores saved",
                   "Money saved", "More if confirmed"}};
  for (const Finding& finding : results.findings) {
    const auto worth = [&](double replicas, double per_core, int decimals) {
      return replicas != 0 && finding.cores ? fmt::format("{:.{}f}", replicas * *finding.cores * per_core, decimals)
                                            : "-";
    };
    table.push_back({finding.target().name_space + '/' + finding.target().name, std::string(NameOf(finding.verdict)),
                     ReplicasOf(finding.actual), ReplicasOf(finding.simulated_hpa), ReplicasOf(finding.foresail),
                     ShortOf(finding.actual), ShortOf(finding.foresail), worth(finding.ReplicasSaved(), 1, 1),
                     worth(finding.ReplicasSaved(), price.per_core, 0),
                     worth(finding.ReplicasToConfirm(), price.per_core, 0)});
  }
  return table;
}

std::vector<std::string> Sentences(const Finding& finding) {
  std::vector<std::string> sentences{finding.reason + '.'};
  if (finding.ReplicasToConfirm() > 0) {
    sentences.push_back(fmt::format(
        "If its pods can run hotter, {:.1f} replicas would do. {}", finding.if_confirmed->mean_replicas,
        finding.goal ? fmt::format("The search can confirm that with the goal of {}.", finding.goal->description)
                     : "To confirm that, give its rule a goal: no metric of its latency was found."));
  } else if (finding.goal && finding.Gains()) {
    sentences.push_back(fmt::format("Its rule has the goal of {}.", finding.goal->description));
  }
  sentences.insert(sentences.end(), finding.remarks.begin(), finding.remarks.end());
  if (finding.scorecard && finding.scorecard->shadow) sentences.push_back(Describe(*finding.scorecard->shadow));
  if (finding.scorecard && finding.scorecard->handover) sentences.push_back(Describe(*finding.scorecard->handover));
  return sentences;
}

}  // namespace foresail::audit
