#pragma once

#include "kubernetes/autoscaler.h"
#include "rules/config/yaml.h"

namespace foresail {

// A ScaledObject, with KEDA's defaults. Throws InputError.
Autoscaler ReadScaledObject(const YamlValue& object, const std::string& default_namespace);

}  // namespace foresail
