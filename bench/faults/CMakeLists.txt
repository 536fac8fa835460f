foresail_library(faults
  SOURCES fake_prometheus.cc referee.cc schedule.cc truth.cc world.cc
  USES rules
  PRIVATE fmt::fmt)

add_executable(faults_bench main.cc)
target_link_libraries(faults_bench PRIVATE foresail::faults fmt::fmt spdlog::spdlog)
