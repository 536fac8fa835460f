foresail_test(engine
  SOURCES engine_test.cc vetting_test.cc
  LINK foresail::engine fmt::fmt)
