#pragma once

#include <filesystem>
#include <string>

#include "kubernetes/document.h"
#include "kubernetes/warnings.h"
#include "series/time.h"

namespace foresail {

struct FromHpaOptions {
  std::string prometheus_url = "http://prometheus.monitoring:9090";
  std::string name_space = "default";          // For an HPA that names none.
  Duration warm_up = std::chrono::minutes(1);  // How long a pod's CPU use is untypical after it turns ready.
};

// A rule file with a rule for each metric of each HPA in `file`. Other objects are passed over. Throws InputError.
Yaml RulesFromHpas(const std::filesystem::path& file, const FromHpaOptions& options, Warnings& warnings);

}  // namespace foresail
