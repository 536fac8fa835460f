find_package(ZLIB REQUIRED)
find_package(Snappy REQUIRED)

foresail_test(exporter
  SOURCES agent_test.cc body_test.cc http_message_test.cc read_test.cc routes_test.cc status_test.cc
  LINK foresail::exporter PkgConfig::RE2 Snappy::snappy ZLIB::ZLIB)
