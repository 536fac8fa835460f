find_package(yaml-cpp REQUIRED)

foresail_library(kubernetes
  SOURCES
    autoscaler.cc document.cc workload.cc

    read/autoscalers.cc read/cron.cc read/fields.cc read/hpa.cc read/scaled_object.cc

    discovery/goal.cc discovery/inventory.cc

    import/backlog.cc import/fleet_rule.cc import/load.cc import/lookup.cc import/named_series.cc import/own_hpa.cc
    import/pod_series.cc import/pods.cc import/rules.cc

    manifests/binding.cc manifests/broker.cc manifests/cpu_requests.cc manifests/hpa.cc manifests/keda.cc
    manifests/keda_login.cc manifests/plan.cc manifests/present_hpas.cc
    manifests/prometheus.cc manifests/query.cc
  USES promql remote_read rules scaling
  PRIVATE fmt::fmt PkgConfig::RE2 ${YAML_CPP_LIBRARIES})
# Reading and writing a few manifests needs no speed.
target_compile_options(foresail_kubernetes PRIVATE -O1)
