foresail_library(placement
  SOURCES cost.cc fish_swarm.cc local_search.cc plan.cc search.cc shares.cc shortage.cc solve.cc
  PRIVATE fmt::fmt
  USES series)
