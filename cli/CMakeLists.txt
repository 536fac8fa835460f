find_package(CLI11 CONFIG REQUIRED)
pkg_check_modules(JEMALLOC REQUIRED IMPORTED_TARGET jemalloc)

add_executable(foresail
  allocator.cc audit.cc backtest.cc check.cc check/finding.cc command_line.cc generate.cc generate/rule.cc main.cc
  output_file.cc replay.cc replay_hpa.cc replay_options.cc replay_rule.cc place.cc place/report.cc place/survey_once.cc
  serve.cc slo_flags.cc source.cc table.cc train.cc whatif.cc
  whatif/answer.cc whatif/live_state.cc whatif/rated.cc whatif/report.cc)
target_link_libraries(foresail
  PRIVATE foresail::audit foresail::exporter foresail::kubernetes foresail::rules foresail::simulation
    CLI11::CLI11 fmt::fmt PkgConfig::JEMALLOC PkgConfig::RE2 spdlog::spdlog)
target_compile_definitions(foresail PRIVATE FORESAIL_VERSION="${PROJECT_VERSION}")
# CLI11 is slow to compile, and parsing flags needs no speed.
set_source_files_properties(command_line.cc PROPERTIES COMPILE_OPTIONS -O0)

install(TARGETS foresail)
