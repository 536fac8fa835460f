foresail_test(audit
  SOURCES gentle_source_test.cc verdict_test.cc
  LINK foresail::audit)
