#include "rules/placement/snapshot.h"

#include "placement/shortage.h"

namespace foresail {

Appraisal Appraise(placement::Problem problem, const placement::Plan& plan) {
  Appraisal appraisal{std::move(problem)};
  placement::CostModel model(appraisal.problem);
  appraisal.placed = model.Evaluate(plan);
  appraisal.round_robin = model.Evaluate(RoundRobin(appraisal.problem));
  appraisal.shortages = DescribeShortages(appraisal.problem, appraisal.placed);
  return appraisal;
}

std::shared_ptr<const PlacementSnapshot> WithoutExpired(std::shared_ptr<const PlacementSnapshot> placement,
                                                        Timestamp now) {
  const std::optional<Timestamp> as_of = placement->planned ? placement->planned : placement->evaluated;
  if (!as_of || std::chrono::abs(now - *as_of) <= placement->config->keep_for) return placement;
  return std::make_shared<const PlacementSnapshot>(PlacementSnapshot{.config = placement->config,
                                                                     .evaluated = placement->evaluated,
                                                                     .weights = placement->zeros,
                                                                     .zeros = placement->zeros,
                                                                     .health = placement->health,
                                                                     .changes = placement->changes,
                                                                     .failures = placement->failures});
}

}  // namespace foresail
