find_library(CCTZ_LIBRARY cctz REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)

foresail_library(series
  SOURCES calendar.cc files.cc history.cc json.cc labels.cc packed_block.cc text.cc time.cc
    trace/csv.cc trace/date_spelling.cc trace/layout.cc trace/load_columns.cc trace/loads.cc trace/numbers.cc
    trace/query_output.cc trace/times.cc trace/trace.cc trace/units.cc
  PRIVATE fmt::fmt ${CCTZ_LIBRARY} ${CSV_LIBRARY})
