foresail_test(engine
  SOURCES count_log_test.cc engine_test.cc vetting_test.cc
  LINK foresail::engine fmt::fmt)
