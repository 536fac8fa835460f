#include "cli/whatif/rated.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "scaling/proposal.h"

namespace foresail {

int ChooseRatedCount(const Question& question) {
  if (question.replicas) return *question.replicas;
  const double needed = std::ceil(question.load / question.rating->Target() * kRoundingAllowance);
  if (needed <= question.max) return std::max(static_cast<int>(needed), question.min);
  throw InputError(fmt::format(
      "a load of {:g} needs {:.0f} replicas, and max is {}; raise --max, or see what fewer carry with --replicas",
      question.load, needed, question.max));
}

AtCount EvaluateRated(const Question& question, int replicas) {
  const double capacity = replicas * question.rating->Capacity();
  return {.replicas = replicas,
          .performance = {.response_time = NAN,
                          .jobs = NAN,
                          .throughput = std::min(question.load, capacity),
                          .utilisation = question.load / capacity},
          .latency = NAN,
          .lost = NAN,
          .meets_goal = replicas >= ReplicasFor(question.load, question.rating->Target()),
          .breaking_load = capacity};
}

}  // namespace foresail
