#pragma once

#include <span>

#include "kubernetes/document.h"
#include "kubernetes/import/load.h"

namespace foresail {

// The items of a group's `rules`: one for each metric of each autoscaler. What has no equivalent is left out, with a
// warning.
Yaml::List RulesFor(std::span<const Autoscaler> autoscalers, Duration warm_up, Lookup& lookup, Warnings& warnings);

}  // namespace foresail
