foresail_test(engine
  SOURCES vetting_test.cc
  LINK foresail::engine)
