#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "scaling/hpa/spec.h"

namespace foresail {

// The one HorizontalPodAutoscaler in `file`, with the API server's defaults. A metric that cannot be simulated is left
// out, with a line in `notes`. Throws InputError.
HpaSpec ReadHpaFile(const std::filesystem::path& file, std::vector<std::string>& notes);

}  // namespace foresail
