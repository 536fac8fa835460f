#include "rules/placement/survey.h"

#include <fmt/format.h>

#include "placement/plan.h"
#include "rules/live/join.h"
#include "rules/live/live_rule.h"

namespace foresail {
namespace {

constexpr std::size_t kMostSeries = 100'000;

std::vector<GridSeries> LoadsToCome(const ForecastLoad& wanted, const RuleSnapshot& rule, Timestamp now) {
  std::vector<GridSeries> loads;
  for (const SeriesStatus& series : rule.series) {
    if (!series.load) continue;
    const double peak = series.forecast ? series.forecast->Peak(wanted.bound, now, now + wanted.ahead) : 0;
    loads.push_back(
        {series.labels, {std::max(series.belief.unconfirmed.value_or(*series.load) + series.belief.unseen, peak)}});
  }
  return loads;
}

class Surveyor {
 public:
  Surveyor(const PlacementConfig& config, SeriesSource& source, std::span<const std::shared_ptr<LiveRule>> rules,
           Timestamp now, const std::stop_token& stop)
      : config_(config), source_(source), rules_(rules), now_(now), stop_(stop) {}

  Survey Take(const HealthByName& before) && {
    placement::Problem& problem = survey_.problem = config_.problem;
    survey_.health.assign(problem.instances.size(), Health::kUp);
    for (const LiveFigure& figure : config_.live_figures) {
      if (const std::optional<double> value = Read(figure)) {
        SetFigure(figure.figure, figure.owner, *value, problem);
      } else {
        NoteUnknown(figure, before);
      }
    }
    for (std::size_t i = 0; i < problem.instances.size(); ++i) {
      placement::Instance& instance = problem.instances[i];
      if (!problem.machines[instance.machine].up) survey_.health[i] = Health::kUnknown;
      if (!instance.up) survey_.health[i] = Health::kDown;
      instance.up = survey_.health[i] == Health::kUp;
    }
    NoteMissing();
    if (survey_.can_plan) CheckServices();
    return std::move(survey_);
  }

 private:
  void Note(std::string problem) {
    if (noted_.insert(problem).second) survey_.problems.push_back(std::move(problem));
  }

  void NoteUnknown(const LiveFigure& live, const HealthByName& before) {
    if (live.owner_kind == OwnerKind::kClass) {
      survey_.can_plan = false;
    } else if (live.owner_kind == OwnerKind::kMachine) {
      survey_.problem.machines[live.owner].up = false;
    } else {
      survey_.health[live.owner] = Health::kUnknown;
      placement::Instance& instance = survey_.problem.instances[live.owner];
      const auto was = before.find(instance.name);
      if (live.figure == Figure::kUp && was != before.end() && was->second == Health::kDown) instance.up = false;
    }
  }

  // One thing is said of each owner, and nothing of an instance while it is down.
  void NoteMissing() {
    std::set<std::pair<OwnerKind, std::size_t>> owners;
    for (const auto& [live, cause] : missing_) {
      if (live->owner_kind == OwnerKind::kInstance && survey_.health[live->owner] == Health::kDown) continue;
      if (owners.emplace(live->owner_kind, live->owner).second)
        Note(fmt::format("{} is unknown: {}", live->name, cause));
    }
  }

  void CheckServices() {
    std::set<std::string_view> in_chains;
    for (const placement::Slot& slot : SlotsOf(survey_.problem)) {
      const std::string& service = survey_.problem.classes[slot.request_class].chain[slot.stage].service;
      in_chains.insert(service);
      if (!slot.candidates.empty()) continue;
      survey_.can_plan = false;
      Note(fmt::format("the service {} has no instance that is known to be up; start one, or check their `up`",
                       service));
    }
    for (const placement::Instance& instance : survey_.problem.instances) {
      if (in_chains.contains(instance.service)) continue;
      Note(fmt::format("no chain has the service {}; correct its name, or remove its instances", instance.service));
    }
  }

  std::optional<double> Read(const LiveFigure& figure) {
    if (const auto* expr = std::get_if<std::string>(&figure.source)) {
      auto [answer, is_new] = answers_.try_emplace(*expr);
      if (is_new) Ask(figure, *expr, answer->second);
      return answer->second ? Pick(figure, *answer->second) : std::nullopt;
    }
    const auto& load = std::get<ForecastLoad>(figure.source);
    const auto rule =
        std::find_if(rules_.begin(), rules_.end(), [&](auto& one) { return one->config().name == load.rule; });
    const std::shared_ptr<const RuleSnapshot> snapshot = WithoutExpired((*rule)->snapshot(), now_);
    std::vector<GridSeries> to_come = LoadsToCome(load, *snapshot, now_);
    if (to_come.empty() && !snapshot->problem.empty()) {
      missing_.emplace_back(&figure, fmt::format("rule {}: {}", load.rule, snapshot->problem));
      return std::nullopt;
    }
    Join loads(std::move(to_come), {}, Join::Unlabelled::kEveryLoad);
    return Pick(figure, loads);
  }

  void Ask(const LiveFigure& figure, const std::string& expr, std::optional<Join>& answer) {
    if (survey_.source_failed) return;  // Each further query could take the whole timeout.
    try {
      answer.emplace(source_.Read({expr, {now_, config_.interval, 1}, kMostSeries}, stop_), std::vector<std::string>{},
                     Join::Unlabelled::kEveryLoad);
    } catch (const ReadError& error) {
      survey_.can_plan = false;
      survey_.source_failed = !error.query_at_fault();
      Note(fmt::format("{} cannot be read: {}", figure.name, error.what()));
    }
  }

  std::optional<double> Pick(const LiveFigure& live, Join& answer) {
    const std::span<const GridSeries* const> matches = answer.Matches(live.match);
    if (matches.size() != 1) {
      missing_.emplace_back(&live, fmt::format("{} series match {}; make the query and `match` give exactly one",
                                               matches.size(), live.match.ToString()));
      return std::nullopt;
    }
    const double value = matches.front()->values.front();
    if (value >= live.least && value <= kGreatestFigure) return value;
    missing_.emplace_back(
        &live, fmt::format("it reads {:g}; make it a number from {:g} to {:g}", value, live.least, kGreatestFigure));
    return std::nullopt;
  }

  const PlacementConfig& config_;
  SeriesSource& source_;
  std::span<const std::shared_ptr<LiveRule>> rules_;
  Timestamp now_;
  const std::stop_token& stop_;
  std::map<std::string_view, std::optional<Join>> answers_;  // By query, so that each is asked once.
  std::vector<std::pair<const LiveFigure*, std::string>> missing_;
  std::set<std::string> noted_;
  Survey survey_;
};

}  // namespace

Survey TakeSurvey(const PlacementConfig& config, SeriesSource& source, std::span<const std::shared_ptr<LiveRule>> rules,
                  Timestamp now, const HealthByName& before, const std::stop_token& stop) {
  return Surveyor(config, source, rules, now, stop).Take(before);
}

}  // namespace foresail
