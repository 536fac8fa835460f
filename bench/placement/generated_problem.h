#pragma once

#include <cstdint>

#include "placement/problem.h"

namespace foresail::placement {

// One of the paper's experiments: each machine has an instance of every size from 0.1 to `largest`, in steps of 0.1.
// The paper gives no more, so the rest is generated: four chains over eight services, and their work, bytes and links.
Problem PaperProblem(int machines, int largest, std::uint64_t seed);

// Two chains, three machines that may not hold every choice, and 6,561 to 65,536 choices.
Problem SmallProblem(std::uint64_t seed);

}  // namespace foresail::placement
