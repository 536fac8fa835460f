foresail_library(fuzz_targets
  SOURCES files.cc state.cc wire.cc ../remote_read/wire_encoder.cc
  USES exporter kubernetes
  PRIVATE fmt::fmt PkgConfig::RE2)
target_compile_options(foresail_fuzz_targets PRIVATE -O1)
target_compile_definitions(foresail_fuzz_targets PRIVATE FORESAIL_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

foresail_test(fuzz
  SOURCES findings_test.cc
  LINK foresail::fuzz_targets)

# Every build compiles the entry point, but only scripts/fuzz has a libFuzzer to link it with.
add_library(fuzzer_entry OBJECT entry.cc)
target_link_libraries(fuzzer_entry PUBLIC foresail::fuzz_targets)
add_executable(fuzzer EXCLUDE_FROM_ALL)
target_link_libraries(fuzzer PRIVATE fuzzer_entry)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
