#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "kubernetes/autoscaler.h"

namespace foresail {

struct AutoscalerFile {
  std::vector<Autoscaler> autoscalers;  // Never empty. An HPA is left out where its ScaledObject is there too.
  std::vector<std::string> refusals;    // For each object that could not be read: the place, cause and remedy.
};

// The HPAs and ScaledObjects among a file's documents and lists. Throws InputError if none can be read.
AutoscalerFile ReadAutoscalers(const std::filesystem::path& file, const std::string& default_namespace);

}  // namespace foresail
