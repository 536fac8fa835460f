#pragma once

#include "cli/whatif/answer.h"

// Questions that have a rating.
namespace foresail {

// Throws InputError if `max` is too few.
int ChooseRatedCount(const Question& question);

AtCount EvaluateRated(const Question& question, int replicas);

}  // namespace foresail
