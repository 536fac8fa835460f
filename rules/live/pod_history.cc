#include "rules/live/pod_history.h"

#include <cmath>

#include "scaling/ceiling.h"

namespace foresail {

PodHistory::PodHistory(const RuleConfig& rule, RuleReader& reader, const TimeGrid& grid, Counts counts,
                       const std::stop_token& stop)
    : steps_(grid.count) {
  if (!rule.scale) return;
  const WorkloadSettings& scale = *rule.scale;
  const std::int64_t earlier = scale.ceiling ? StepsIn(rule.engine.policy->rate_window, grid.step) + 1 : 0;
  earlier_steps_ = earlier;
  const auto read = [&](const std::string& key, const std::optional<Setting>& setting, Join::Unlabelled unlabelled) {
    if (!setting) return;
    if (const double* constant = std::get_if<double>(&*setting)) {
      settings_.emplace(key, *constant);
      return;
    }
    try {
      const TimeGrid longer{grid.At(-earlier), grid.step, grid.count + earlier};
      settings_.emplace(
          key, Join(reader.Read(std::get<std::string>(*setting), longer, stop), MatchLabels(rule), unlabelled));
    } catch (const ReadError& error) {
      if (!error.query_at_fault()) throw;
    }
  };
  using enum Join::Unlabelled;
  const bool counts_vary = scale.current && std::holds_alternative<std::string>(*scale.current);
  const bool learns = rule.engine.Learns();
  if ((counts != Counts::kNone || learns) && counts_vary) read("current", scale.current, kOnlyItsMatch);
  if (counts == Counts::kReplicasAndReady || scale.ceiling || learns) read("ready", scale.Ready(), kOnlyItsMatch);
  if (learns) read("signal", scale.Signal(), kOnlyItsMatch);
  const bool searches = rule.engine.policy->search.has_value();
  if (searches && !scale.goal) read("max", scale.max, kEveryLoad);
  if (!scale.ceiling) return;
  read("ceiling", scale.ceiling, kEveryLoad);
  read("target", searches ? Setting(0.0) : scale.Divisor(), kEveryLoad);
}

std::vector<double> PodHistory::ValuesOf(const std::string& key, const Labels& load) {
  double constant = kGap;
  if (const auto setting = settings_.find(key); setting != settings_.end()) {
    auto* join = std::get_if<Join>(&setting->second);
    if (!join) constant = std::get<double>(setting->second);
    // Of several matches there is no telling which is meant.
    const auto matches = join ? join->Matches(load) : std::span<const GridSeries* const>();
    if (matches.size() == 1) return matches.front()->values;
  }
  std::vector<double> values(earlier_steps_ + steps_, constant);
  return values;
}

void PodHistory::Describe(const Labels& load, std::span<StepSample> samples) {
  if (settings_.empty()) return;
  const std::vector<double> current = ValuesOf("current", load);
  const std::vector<double> ready = ValuesOf("ready", load);
  const std::vector<double> ceiling = ValuesOf("ceiling", load);
  const std::vector<double> target = ValuesOf("target", load);
  const std::vector<double> signal = ValuesOf("signal", load);
  const std::vector<double> max = ValuesOf("max", load);
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const std::size_t now = i + earlier_steps_;
    samples[i].replicas = current[now];
    samples[i].ready = ready[now];
    samples[i].signal = signal[now];
    samples[i].max = max[now];
    samples[i].ceiling = ceiling[now];
    double fewest = kGap;
    double most = kGap;
    for (const double count : std::span(ready).subspan(i, earlier_steps_ + 1)) {
      fewest = std::fmin(fewest, count);
      most = std::fmax(most, count);
    }
    samples[i].pinned = ceiling[now] > target[now] && IsPinned(samples[i].load, ceiling[now], fewest, most);
  }
}

}  // namespace foresail
