find_package(yaml-cpp REQUIRED)

foresail_library(kubernetes
  SOURCES
    document.cc workload.cc

    read/hpa_file.cc read/hpa_object.cc
    import/from_hpa.cc import/hpa_metric.cc

    manifests/binding.cc manifests/broker.cc manifests/cpu_requests.cc manifests/hpa.cc manifests/keda.cc
    manifests/keda_login.cc manifests/plan.cc manifests/prometheus.cc manifests/query.cc
  USES promql remote_read rules scaling
  PRIVATE fmt::fmt PkgConfig::RE2 ${YAML_CPP_LIBRARIES})
# Reading and writing a few manifests needs no speed.
target_compile_options(foresail_kubernetes PRIVATE -O1)
