find_package(prometheus-cpp CONFIG REQUIRED)
find_package(Boost 1.81 REQUIRED CONFIG COMPONENTS url)
find_package(OpenSSL 3 REQUIRED)
find_package(Snappy REQUIRED)

foresail_library(exporter
  SOURCES
    body.cc forecasts_json.cc guard.cc http_message.cc http_server.cc routes.cc series_labels.cc
    agent/haproxy_config.cc agent/line_server.cc agent/reply.cc
    metrics/health.cc metrics/page.cc metrics/placement.cc metrics/render.cc
    read/curve.cc read/endpoint.cc read/reply.cc read/request.cc
    status/chart_data.cc status/filter.cc status/fleet.cc status/page.cc status/row.cc status/trouble.cc status/view.cc
    status/workload.cc
    tcp/acceptor.cc tcp/client.cc tcp/slots.cc
  USES remote_read rules series web
  PRIVATE Boost::headers Boost::url fmt::fmt OpenSSL::Crypto PkgConfig::ISAL PkgConfig::RE2 prometheus-cpp::core
    Snappy::snappy spdlog::spdlog)
target_compile_definitions(foresail_exporter PRIVATE FORESAIL_VERSION="${PROJECT_VERSION}")

foresail_embed(foresail_exporter kStatusHtml status/status.html)
foresail_embed(foresail_exporter kFleetHtml status/fleet.html)
foresail_embed(foresail_exporter kWorkloadHtml status/workload.html)
foresail_embed(foresail_exporter kPagerHtml status/pager.html)
foresail_embed(foresail_exporter kStatusJs status/workload.js status/status.js)
foresail_embed(foresail_exporter kStatusCss status/status.css)
