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
    loads.push_back({series.labels, {std::max(*series.load, peak)}});
  }
  return loads;
}

class Surveyor {
 public:
  Surveyor(const PlacementConfig& config, SeriesSource& source, std::span<const std::shared_ptr<LiveRule>> rules,
           Timestamp now, const std::stop_token& stop)
      : config_(config), source_(source), rules_(rules), now_(now), stop_(stop) {}

  Survey Take() && {
    placement::Problem& problem = survey_.problem = config_.problem;
    survey_.health.assign(problem.instances.size(), Health::kUp);
    for (const LiveFigure& figure : config_.live_figures) {
      if (const std::optional<double> value = Read(figure)) {
        SetFigure(figure.figure, figure.owner, *value, problem);
      } else {
        NoteUnknown(figure);
      }
    }
    for (std::size_t i = 0; i < problem.instances.size(); ++i) {
      placement::Instance& instance = problem.instances[i];
      if (!problem.machines[instance.machine].up) survey_.health[i] = Health::kUnknown;
      if (!instance.up) survey_.health[i] = Health::kDown;
      instance.up = survey_.health[i] == Health::kUp;
    }
    // Nothing else about an instance matters while it is down.
    for (const auto& [figure, cause] : missing_) {
      if (IsOfInstance(*figure) && survey_.health[figure->owner] == Health::kDown) continue;
      Note(fmt::format("{} is unknown: {}", figure->name, cause));
    }
    if (survey_.can_plan) CheckServices();
    return std::move(survey_);
  }

 private:
  static bool IsOfInstance(const LiveFigure& live) { return live.figure >= Figure::kCpu && live.figure <= Figure::kUp; }

  void Note(std::string problem) {
    if (noted_.insert(problem).second) survey_.problems.push_back(std::move(problem));
  }

  void NoteUnknown(const LiveFigure& live) {
    if (live.figure == Figure::kLoad) {
      survey_.can_plan = false;
    } else if (IsOfInstance(live)) {
      survey_.health[live.owner] = Health::kUnknown;
    } else {
      survey_.problem.machines[live.owner].up = false;
    }
  }

  void CheckServices() {
    for (const placement::Slot& slot : SlotsOf(survey_.problem)) {
      if (!slot.candidates.empty()) continue;
      survey_.can_plan = false;
      Note(fmt::format("the service {} has no instance that is known to be up; start one, or check their `up`",
                       survey_.problem.classes[slot.request_class].chain[slot.stage].service));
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
    Join loads(LoadsToCome(load, *WithoutExpired((*rule)->snapshot(), now_), now_), {}, Join::Unlabelled::kEveryLoad);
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
    const bool divides = live.figure <= Figure::kMachineMemory || live.figure == Figure::kCapacity;
    const double least = divides ? kLeastSize : 0;
    const double value = matches.front()->values.front();
    if (value >= least && value <= kGreatestFigure) return value;
    missing_.emplace_back(
        &live, fmt::format("it reads {:g}; make it a number from {:g} to {:g}", value, least, kGreatestFigure));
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
                  Timestamp now, const std::stop_token& stop) {
  return Surveyor(config, source, rules, now, stop).Take();
}

}  // namespace foresail
