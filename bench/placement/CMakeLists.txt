foresail_library(placement_rivals
  SOURCES generated_problem.cc rivals.cc
  USES placement)

add_executable(placement_bench experiments.cc)
target_link_libraries(placement_bench PRIVATE foresail::placement_rivals foresail::series fmt::fmt)
