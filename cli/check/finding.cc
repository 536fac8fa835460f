#include "cli/check/finding.h"

#include <fmt/format.h>

#include "kubernetes/manifests/binding.h"
#include "promql/terms.h"
#include "promql/total.h"
#include "rules/live/history_loader.h"
#include "rules/live/join.h"
#include "rules/live/learn_once.h"
#include "rules/live/load_shapes.h"
#include "rules/live/storage.h"
#include "scaling/explanation.h"
#include "scaling/queueing/notation.h"
#include "scaling/queueing/queue.h"
#include "series/error.h"

namespace foresail {
namespace {

using namespace std::chrono_literals;

void Append(const std::vector<std::string>& more, std::vector<std::string>& all) {
  all.insert(all.end(), more.begin(), more.end());
}

void CheckInputs(const RuleConfig& rule, SeriesSource& source, Timestamp now, std::span<const LiveSample> samples,
                 Finding& finding) {
  for (const Input& input : rule.inputs) {
    Join join(source.Read({input.expr, {now, rule.interval, 1}, JoinedSeriesLimit(rule)}, {}), MatchLabels(rule),
              Join::Unlabelled::kEveryLoad);
    for (const LiveSample& sample : samples) {
      if (join.Matches(sample.labels).size() == 1) continue;
      finding.problems.push_back(fmt::format("input {} {}", input.name, join.DescribeMismatch(sample.labels)));
    }
  }
}

void CheckSample(const LiveSample& sample, Finding& finding) {
  const RuleConfig& rule = *finding.rule;
  const auto add = [&](const std::string& problem) {
    finding.problems.push_back(fmt::format("{}: {}", sample.labels.ToString(), problem));
  };
  if (!sample.problem.empty()) add(sample.problem);
  const std::optional<Slo> slo = sample.workload ? sample.workload->slo : std::nullopt;
  if (slo && !FixedSlo(rule) && !rule.engine.policy->shared_latency && !IsAttainable(*slo))
    add(DescribeUnattainable(*slo));
  for (const std::string& problem : sample.unmatched) add(problem);
  Append(sample.notes, finding.notes);
  if (!IsLoad(sample.load))
    add(fmt::format("the load is {}; expr must give a finite number that is not negative", sample.load));
}

// Over the last day, or less of it where there are many series.
std::vector<std::string> ShapeProblems(RuleConfig rule, SeriesSource& source, Timestamp now, std::size_t series) {
  constexpr std::int64_t kMostSteps = 1'000'000;
  const std::int64_t steps = std::max<std::int64_t>(kMostSteps / static_cast<std::int64_t>(series), 120);
  rule.engine.history = std::min<Duration>({rule.engine.history, 24h, steps * rule.engine.step});
  rule.inputs.clear();
  LoadShapes shapes(rule);
  RuleReader reader(rule, source);
  HistoryLoader loader(rule, reader, std::bind_front(&LoadShapes::Record, &shapes));
  while (loader.IsBehind(now)) loader.LoadSlice(now, series, {});
  return shapes.Problems();
}

std::string DescribeSignal(double signal, const Goal& goal) {
  constexpr double kSuspiciouslyLow = 0.005;
  std::string text =
      fmt::format("The goal's signal is {}, and its limit {}.", FormatLoad(signal), FormatLoad(goal.limit));
  if (signal > goal.limit) return text + " So the goal is broken now; check that below is in the signal's unit.";
  if (signal == 0 || signal > kSuspiciouslyLow * goal.limit) return text;
  return text +
         " Check that below is in the signal's unit: with a goal that cannot break, replicas will be overloaded.";
}

void NoteWhatIsLearnt(SeriesSource& source, Timestamp now, std::span<LiveSample> samples, Finding& finding) {
  const RuleConfig& rule = *finding.rule;
  const Engine engine = LearnOnce(rule, source, now, samples);
  for (const LiveSample& sample : samples) {
    if (!sample.workload) continue;
    const auto note = [&](const std::string& text) {
      finding.notes.push_back(fmt::format("{}: {}", sample.labels.ToString(), text));
    };
    const Policy& policy = *rule.engine.policy;
    if (policy.goal && sample.workload->readings.signal)
      note(DescribeSignal(*sample.workload->readings.signal, *policy.goal));
    // One that was cut short has a note of its own.
    if (rule.scale->measures_startup && sample.workload->startup &&
        *sample.workload->startup + policy.delay < rule.engine.horizon)
      note(fmt::format("Its pods take {} to start.", FormatDuration(*sample.workload->startup)));
    if (policy.learns_service_time)
      note(fmt::format("Its service time is {}.", FormatLatency(sample.workload->slo->service.time)));
    if (policy.search) note(Explain(*engine.series().at(sample.labels).learner.Finding(rule.engine)));
  }
}

void TryLive(SeriesSource& source, Finding& finding) try {
  const RuleConfig& rule = *finding.rule;
  const Timestamp now = WallClock();
  RuleReader reader(rule, source);
  std::vector<LiveSample> samples = reader.ReadLive(now, {});
  NoteWhatIsLearnt(source, now, samples, finding);
  finding.series = samples.size();
  const std::vector<std::string> slow_scrapes = reader.lags()->SlowScrapes();
  Append(slow_scrapes, finding.problems);
  if (samples.empty() && slow_scrapes.empty()) finding.problems.emplace_back(kNoSeriesProblem);
  const bool has_stray = rule.scale && samples.size() > 1 && samples.front().labels.empty();  // It sorts first.
  if (has_stray && StraySeriesProblem(rule.expr).empty()) finding.problems.emplace_back(kStraySeriesProblem);
  for (const LiveSample& sample : std::span(samples).subspan(has_stray ? 1 : 0)) CheckSample(sample, finding);
  CheckInputs(rule, source, now, samples, finding);
  if (rule.scale && rule.engine.not_total.empty() && !samples.empty()) {
    Append(ShapeProblems(rule, source, now, samples.size()), finding.problems);
  }

  Append(reader.Warnings(), finding.notes);
  if (const auto lag = std::chrono::round<std::chrono::seconds>(reader.lags()->Greatest()); lag >= rule.interval) {
    finding.notes.push_back(
        fmt::format("its samples are up to {} late, so its load is read as of then", FormatDuration(lag)));
  }
} catch (const ReadError& error) {
  finding.problems.emplace_back(error.what());
  finding.source_failed = !error.query_at_fault();
}

// Without `scale`, anything may be forecast.
void CheckText(Finding& finding) {
  const RuleConfig& rule = *finding.rule;
  if (!rule.scale) return;
  if (!rule.engine.not_total.empty()) finding.problems.push_back(rule.engine.not_total);
  if (const std::string_view stray = StraySeriesProblem(rule.expr); !stray.empty())
    finding.problems.emplace_back(stray);
  if (const std::string problem = CountTerms(rule.expr).problem; !problem.empty()) {
    finding.notes.push_back("its input series cannot be counted, so losing some would look like a fall in the load: " +
                            problem);
  }
}

void CheckGoal(Finding& finding) {
  const RuleConfig& rule = *finding.rule;
  const std::optional<Slo> slo = FixedSlo(rule);
  if (!slo || IsAttainable(*slo)) return;
  finding.problems.push_back(DescribeUnattainable(*slo) + "; raise latency, or serve will ask for max");
}

void CheckKubernetesNames(Finding& finding) {
  try {
    WorkloadNamedBy(*finding.rule, {});
  } catch (const InputError& error) {
    finding.problems.emplace_back(error.what());
  }
}

void CheckModelFile(Finding& finding) {
  try {
    if (!finding.rule->model_file.empty()) LoadModelFile(*finding.rule);
  } catch (const InputError& error) {
    finding.problems.emplace_back(error.what());
  }
}

}  // namespace

Finding CheckRule(const RuleConfig& rule, SeriesSource* source) {
  Finding finding{.rule = &rule};
  CheckText(finding);
  if (source) TryLive(*source, finding);
  CheckGoal(finding);
  CheckKubernetesNames(finding);
  CheckModelFile(finding);
  return finding;
}

}  // namespace foresail
