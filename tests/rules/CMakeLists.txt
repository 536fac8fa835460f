foresail_test(rules
  SOURCES capacity_test.cc ceiling_test.cc checkpoint_test.cc config_test.cc deciding_test.cc events_test.cc
    failing_test.cc fleet_test.cc live_placement_test.cc memory_test.cc misleading_test.cc problem_file_test.cc
    reading_test.cc shard_test.cc slo_test.cc startup_test.cc training_test.cc
  LINK foresail::rules spdlog::spdlog)
