#include "rules/placement/live_placement.h"

#include <spdlog/spdlog.h>

#include "placement/shares.h"
#include "rules/live/live_rule.h"

namespace foresail {
namespace {

using placement::Plan;
using placement::Problem;
using placement::Slot;

constexpr std::uint64_t kSeed = 1;
constexpr std::size_t kMostProblemsLogged = 10;

// The weights that the instances now up have. A slot may be left with none.
Plan PlanOf(const Weights& weights, const Problem& problem) {
  Plan plan;
  for (const Slot& slot : SlotsOf(problem)) {
    std::vector<placement::Portion>& portions = plan.emplace_back();
    for (const std::size_t i : slot.candidates) {
      const auto found = weights.find({problem.classes[slot.request_class].name, problem.instances[i].name});
      if (found != weights.end() && found->second > 0) portions.push_back({i, found->second});
    }
  }
  return plan;
}

// The last plan, without the instances that are since known to be down. Those that are unknown stay as they were.
std::optional<Plan> Hold(const PlacementSnapshot& last, Survey& survey) {
  for (std::size_t i = 0; i < survey.health.size(); ++i) {
    const auto before = last.health.find(survey.problem.instances[i].name);
    if (survey.health[i] == Health::kUnknown && before != last.health.end()) survey.health[i] = before->second;
    survey.problem.instances[i].up = survey.health[i] == Health::kUp;
  }
  const std::vector<Slot> slots = SlotsOf(survey.problem);
  if (std::any_of(slots.begin(), slots.end(), [](const Slot& slot) { return slot.candidates.empty(); })) return {};
  return WithoutDown(survey.problem, PlanOf(last.weights, survey.problem));
}

// An instance that is down gets 0 even without a plan, unless all of its service's are: then the reading may be wrong.
Weights WeightsOf(const Survey& survey, const std::optional<Plan>& plan) {
  const Problem& problem = survey.problem;
  std::set<std::string_view> may_serve;
  for (std::size_t i = 0; i < survey.health.size(); ++i) {
    if (survey.health[i] != Health::kDown) may_serve.insert(problem.instances[i].service);
  }
  Weights weights;
  std::size_t slot = 0;
  for (const placement::RequestClass& request : problem.classes) {
    for (const placement::Stage& stage : request.chain) {
      for (std::size_t i = 0; i < survey.health.size(); ++i) {
        const bool known = survey.health[i] == Health::kDown || (plan && survey.health[i] == Health::kUp);
        if (known && problem.instances[i].service == stage.service && may_serve.contains(stage.service)) {
          weights[{request.name, problem.instances[i].name}] = 0;
        }
      }
      if (!plan) continue;
      for (const auto& [i, share] : (*plan)[slot++]) weights[{request.name, problem.instances[i].name}] = share;
    }
  }
  return weights;
}

}  // namespace

LivePlacement::LivePlacement(std::shared_ptr<const PlacementConfig> config, std::shared_ptr<SeriesSource> source,
                             std::vector<std::shared_ptr<LiveRule>> rules, std::function<Timestamp()> clock,
                             std::shared_ptr<const PlacementSnapshot> previous)
    : config_(std::move(config)),
      source_(std::move(source)),
      rules_(std::move(rules)),
      clock_(std::move(clock)),
      snapshot_(previous ? std::move(previous)
                         : std::make_shared<const PlacementSnapshot>(PlacementSnapshot{config_})) {}

bool LivePlacement::CanStart() const {
  return std::all_of(rules_.begin(), rules_.end(),
                     [](auto& rule) { return rule->snapshot()->counters.evaluations > 0; });
}

void LivePlacement::Evaluate(const std::stop_token& stop) {
  const Timestamp now = clock_();
  const std::shared_ptr<const PlacementSnapshot> last = WithoutExpired(snapshot(), now);
  Survey survey = TakeSurvey(*config_, *source_, rules_, now, last->health, stop);
  if (stop.stop_requested()) return;
  PlacementSnapshot next{.config = config_, .evaluated = now};
  std::optional<Plan> plan;
  if (survey.can_plan) {
    plan = last->planned ? Replan(survey.problem, PlanOf(last->weights, survey.problem), config_->min_gain, kSeed)
                         : PlaceShares(survey.problem, kSeed);
    next.planned = now;
    next.appraisal = Appraise(survey.problem, *plan);
  } else if (last->planned) {
    plan = Hold(*last, survey);
    if (plan) next.planned = last->planned;
  }
  next.weights = WeightsOf(survey, plan);
  next.zeros = WeightsOf(survey, std::nullopt);
  for (std::size_t i = 0; i < survey.health.size(); ++i)
    next.health[survey.problem.instances[i].name] = survey.health[i];
  next.changes = last->changes + (next.weights == last->weights ? 0 : 1);
  next.failures = last->failures + (survey.can_plan ? 0 : 1);
  Log(survey, *snapshot(), next);
  const std::scoped_lock lock(mutex_);
  snapshot_ = std::make_shared<const PlacementSnapshot>(std::move(next));
}

// Each problem is logged when it begins. A shortage's figures change all the time, so only its beginning is.
void LivePlacement::Log(const Survey& survey, const PlacementSnapshot& last, const PlacementSnapshot& next) {
  std::set<std::string> problems;
  for (const std::string& problem : survey.problems) {
    if (problems.size() == kMostProblemsLogged) break;
    problems.insert(problem);
    if (!logged_problems_.contains(problem)) spdlog::warn("placement {}: {}", config_->group, problem);
  }
  if (problems.empty() && !logged_problems_.empty()) spdlog::info("placement {}: all is known again", config_->group);
  logged_problems_ = std::move(problems);
  if (last.planned && !next.planned) spdlog::warn("placement {}: the plan is withdrawn", config_->group);
  if (next.appraisal && (!last.appraisal || last.appraisal->shortages.size() < next.appraisal->shortages.size())) {
    for (const std::string& shortage : next.appraisal->shortages)
      spdlog::warn("placement {}: {}", config_->group, shortage);
  }
}

std::shared_ptr<const PlacementSnapshot> LivePlacement::snapshot() const {
  const std::scoped_lock lock(mutex_);
  return snapshot_;
}

}  // namespace foresail
