#pragma once

#include <string>
#include <vector>

#include "kubernetes/manifests/keda.h"

namespace foresail {

// How KEDA logs in to Prometheus.
struct KedaLogin {
  std::vector<std::string> modes;        // The trigger's `authModes`.
  std::vector<std::string> secret_keys;  // What a TriggerAuthentication of ours must pass. Empty: we write none.
  std::string advice;                    // On what to put in those keys, where their names do not tell.
};

// Throws InputError for a login that KEDA would accept and then not use.
KedaLogin KedaLoginFor(const ClientConfig& client, const KedaOptions& options, Warnings& warnings);

}  // namespace foresail
