#include "rules/live/rule_log.h"

#include <spdlog/spdlog.h>

namespace foresail {
namespace {

constexpr std::size_t kMostProblemsLogged = 10;

}  // namespace

void RuleLog::Note(const std::string& rule, const RuleSnapshot& snapshot, std::span<const LiveSample> samples) {
  NoteProblems(rule, snapshot, samples);
  NoteCounts(rule, snapshot.series);
}

// Each problem is logged when it begins, not at every evaluation that it lasts for.
void RuleLog::NoteProblems(const std::string& rule, const RuleSnapshot& snapshot, std::span<const LiveSample> samples) {
  std::set<std::string> problems;
  if (!snapshot.problem.empty()) problems.insert(snapshot.problem);
  for (const std::string& warning : snapshot.warnings) {
    if (problems.size() < kMostProblemsLogged) problems.insert(warning);
  }
  for (const SeriesStatus& series : snapshot.series) {
    if (problems.size() < kMostProblemsLogged && series.belief.Has(Doubt::kNotTotal))
      problems.insert(series.belief.not_total);
  }
  for (const LiveSample& sample : samples) {
    if (problems.size() >= kMostProblemsLogged) break;
    if (!sample.problem.empty()) problems.insert(sample.problem);
    problems.insert(sample.unmatched.begin(), sample.unmatched.end());
  }
  for (const std::string& one : problems) {
    if (!problems_.contains(one)) spdlog::warn("rule {}: {}", rule, one);
  }
  if (problems.empty() && !problems_.empty()) spdlog::info("rule {}: all is well again", rule);
  problems_ = std::move(problems);
}

void RuleLog::NoteCounts(const std::string& rule, std::span<const SeriesStatus> series) {
  auto known = counts_.begin();
  for (const SeriesStatus& one : series) {
    while (known != counts_.end() && known->first < one.labels) known = counts_.erase(known);
    const bool had_count = known != counts_.end() && known->first == one.labels;
    if (had_count ? one.desired != known->second : one.desired.has_value()) {
      spdlog::info("rule {}: {} {}{}", rule, one.labels.ToString(),
                   had_count ? fmt::format("had {}. ", known->second) : "", one.explanation);
    }
    if (one.desired) {
      known = std::next(counts_.insert_or_assign(known, one.labels, *one.desired));
    } else if (had_count) {
      known = counts_.erase(known);
    }
  }
  counts_.erase(known, counts_.end());
}

}  // namespace foresail
