find_package(yaml-cpp REQUIRED)

foresail_library(generate
  SOURCES
    autoscaler.cc document.cc expr_shape.cc from_hpa.cc haproxy.cc hpa.cc hpa_file.cc hpa_metric.cc hpa_object.cc
    keda.cc kubernetes.cc prometheus.cc promql.cc query.cc workloads.cc
  USES exporter rules remote_read scaling series
  PRIVATE fmt::fmt PkgConfig::RE2 ${YAML_CPP_LIBRARIES})
# Writing a few manifests needs no speed.
target_compile_options(foresail_generate PRIVATE -O1)
