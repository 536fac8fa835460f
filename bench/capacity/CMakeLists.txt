foresail_library(capacity_loop
  SOURCES loop.cc service.cc
  USES simulation
  PRIVATE fmt::fmt)

add_executable(capacity_worker worker.cc)
target_link_libraries(capacity_worker PRIVATE foresail::capacity_loop fmt::fmt)
