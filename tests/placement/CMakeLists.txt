foresail_test(placement
  SOURCES cost_test.cc search_test.cc shares_test.cc
  LINK foresail::placement_rivals)
