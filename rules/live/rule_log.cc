#include "rules/live/rule_log.h"

#include <spdlog/spdlog.h>

namespace foresail {
namespace {

constexpr std::size_t kMostProblemsLogged = 10;

void LogCounts(const std::string& rule, std::span<const SeriesStatus> series) {
  for (const SeriesStatus& one : series) {
    if (one.desired == one.desired_before) continue;
    spdlog::info("rule {}: {} {}{}", rule, one.labels.ToString(),
                 one.desired_before ? fmt::format("had {}. ", *one.desired_before) : "", one.explanation);
  }
}

}  // namespace

void RuleLog::Note(const std::string& rule, const RuleSnapshot& snapshot, std::span<const LiveSample> samples) {
  NoteProblems(rule, snapshot, samples);
  LogCounts(rule, snapshot.series);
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

}  // namespace foresail
