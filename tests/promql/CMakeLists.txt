foresail_test(promql
  SOURCES inspect_test.cc
  LINK foresail::promql rapidcheck)
