foresail_test(promql
  SOURCES compose_test.cc inspect_test.cc load_test.cc syntax_test.cc
  LINK foresail::promql rapidcheck)
