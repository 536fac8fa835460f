#pragma once

#include "placement/search.h"

namespace foresail::placement {

// Each spends all the evaluations. The first two have the paper's settings.
void RunParticleSwarm(Search& search);
void RunGeneticAlgorithm(Search& search);

// Gives each slot in turn its best candidate, once; and starts again from a random choice.
void RunGreedy(Search& search);

}  // namespace foresail::placement
