find_library(CCTZ_LIBRARY cctz REQUIRED)

foresail_library(series
  SOURCES calendar.cc history.cc labels.cc packed_block.cc time.cc
  PRIVATE fmt::fmt ${CCTZ_LIBRARY})
