#pragma once

#include "kubernetes/autoscaler.h"
#include "rules/config/yaml.h"

namespace foresail {

// A HorizontalPodAutoscaler of any version, with the API server's defaults. Throws InputError.
Autoscaler ReadHpa(const YamlValue& object, const YamlValue& api_version, const std::string& default_namespace);

}  // namespace foresail
