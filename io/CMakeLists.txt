find_library(CSV_LIBRARY csv REQUIRED)
pkg_check_modules(RE2 REQUIRED IMPORTED_TARGET GLOBAL re2)

foresail_library(io
  SOURCES address.cc files.cc json.cc text.cc
    trace/csv.cc trace/date_spelling.cc trace/layout.cc trace/load_columns.cc trace/loads.cc trace/numbers.cc
    trace/query_output.cc trace/times.cc trace/trace.cc trace/units.cc
  USES series
  PRIVATE fmt::fmt PkgConfig::RE2 ${CCTZ_LIBRARY} ${CSV_LIBRARY})
