find_package(Boost 1.81 REQUIRED CONFIG COMPONENTS url)
find_package(OpenSSL 3 REQUIRED)
find_package(Snappy REQUIRED)
pkg_check_modules(ISAL REQUIRED IMPORTED_TARGET GLOBAL libisal)

foresail_library(remote_read
  SOURCES
    api_client.cc arrivals.cc dialect.cc evaluator.cc external_labels.cc grid_result.cc prometheus_source.cc
    query_range.cc remote_reader.cc sampler.cc skipped_histograms.cc startup_meter.cc
    join/evaluator.cc join/vector.cc
    http/client.cc http/connection.cc http/credentials.cc http/message.cc http/oauth2.cc http/secrets.cc
    http/tls.cc http/transport.cc http/url.cc
    wire/frames.cc wire/json.cc wire/matrix_reply.cc wire/read_reply.cc wire/read_request.cc wire/sample.cc
    wire/xor_chunk.cc
  USES io promql
  PRIVATE Boost::headers Boost::url OpenSSL::SSL PkgConfig::ISAL PkgConfig::RE2 Snappy::snappy Threads::Threads fmt::fmt
    spdlog::spdlog ${CCTZ_LIBRARY})
