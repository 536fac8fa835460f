#pragma once

#include "cli/source.h"
#include "kubernetes/autoscaler.h"
#include "simulation/replay/replay.h"

// Which of the user's autoscalers `replay` runs for each series. Both throw InputError.
namespace foresail {

// Those in `file`, or the one called `name`. Either may be empty.
std::vector<Autoscaler> ReadCandidates(const std::string& file, const std::string& name);

// One that the user has named is taken whatever it scales.
std::map<Labels, OwnHpa> OwnHpas(std::span<const Autoscaler> candidates, const Source& source,
                                 const ReplaySettings& settings, bool is_named);

}  // namespace foresail
