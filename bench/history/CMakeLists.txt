foresail_library(tsdb_block
  SOURCES tsdb_block.cc ${PROJECT_SOURCE_DIR}/tests/remote_read/wire_encoder.cc
  USES remote_read
  PRIVATE fmt::fmt)

add_executable(generate_history main.cc)
target_link_libraries(generate_history PRIVATE foresail::tsdb_block fmt::fmt)

add_executable(generate_cluster cluster.cc)
target_link_libraries(generate_cluster PRIVATE foresail::simulation foresail::tsdb_block fmt::fmt)
