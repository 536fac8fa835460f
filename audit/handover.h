#pragma once

#include <map>
#include <span>

#include "audit/finding.h"
#include "audit/gentle_source.h"
#include "kubernetes/warnings.h"
#include "remote_read/client_config.h"

namespace foresail::audit {

inline constexpr const char* kRuleFile = "foresail.yml";
inline constexpr const char* kValuesFile = "values.yml";
inline constexpr const char* kScaledObjectsFile = "scaledobjects.yml";

// The text of each of those files, for at least one workload that has its rules. They reach Prometheus as `client`
// does.
std::map<std::string, std::string> HandoverFiles(std::span<const Finding* const> findings, const ClientConfig& client,
                                                 GentleSource& source, Warnings& warnings);

}  // namespace foresail::audit
