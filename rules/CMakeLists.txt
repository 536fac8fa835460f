find_package(yaml-cpp REQUIRED)
find_package(ZLIB REQUIRED)

foresail_library(rules
  SOURCES
    config/almanac.cc config/chain.cc config/client.cc config/config.cc config/events.cc config/exported_labels.cc
    config/names.cc config/placement.cc config/routing.cc config/rule.cc config/scale.cc config/sizing.cc config/slo.cc
    config/yaml.cc
    live/backend.cc live/checkpoint.cc live/clock_watch.cc live/cpus.cc live/goal_board.cc live/history_loader.cc
    live/join.cc live/lag_meter.cc live/lags.cc live/live_rule.cc live/live_rule_state.cc
    live/load_shapes.cc live/pod_history.cc live/learn_once.cc live/rule_log.cc live/rule_reader.cc live/scheduler.cc
    live/shard.cc live/snapshot.cc live/startups.cc live/step_reader.cc live/storage.cc live/workload_resolver.cc
    placement/live_placement.cc placement/placements.cc placement/snapshot.cc placement/survey.cc
  USES engine placement remote_read series
  PRIVATE fmt::fmt PkgConfig::RE2 spdlog::spdlog ${YAML_CPP_LIBRARIES} Threads::Threads ZLIB::ZLIB)
