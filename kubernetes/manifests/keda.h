#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "kubernetes/manifests/plan.h"

namespace foresail {

struct KedaOptions {
  std::string server;  // Prometheus, as KEDA reaches it.
  std::string server_flag = "--prometheus.url";
  std::map<std::string, std::string> headers;  // That are no secret.
  std::string authentication;                  // The user's own TriggerAuthentication. Empty: ours, if one is needed.
  std::vector<std::string> auth_modes;         // What that one holds. Empty for a pod identity.
  bool adopt_hpa = false;
};

// ScaledObjects, after the TriggerAuthentications that `client` calls for. Those name a Secret and hold none.
std::vector<Yaml> KedaManifests(std::span<const AutoscalerPlan> autoscalers, const ShippedHpa& hpa,
                                const ClientConfig& client, const KedaOptions& options, Warnings& warnings);

}  // namespace foresail
