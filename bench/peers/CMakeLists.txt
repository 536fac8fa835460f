add_executable(peers_worker mlp_task.cc task.cc worker.cc wtt_task.cc)
target_link_libraries(peers_worker PRIVATE foresail::inference PkgConfig::highway fmt::fmt)
