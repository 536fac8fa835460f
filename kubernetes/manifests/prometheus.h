#pragma once

#include <map>
#include <string>
#include <vector>

#include "kubernetes/document.h"
#include "rules/config/config.h"

namespace foresail {

// Where Foresail runs.
struct Installation {
  std::string name_space = "monitoring";
  std::string service = "foresail";
  std::vector<std::string> addresses;  // HOST:PORT of each replica, outside Kubernetes.
};

// The `scrape_configs` and `remote_read` of a prometheus.yml.
Yaml PrometheusConfig(const Config& config, const Installation& installation);

// The same for the Prometheus operator: a ServiceMonitor, and a merge patch for the Prometheus object.
Yaml ServiceMonitor(const Config& config, const Installation& installation,
                    const std::map<std::string, std::string>& labels);
Yaml RemoteReadPatch(const Installation& installation);

}  // namespace foresail
