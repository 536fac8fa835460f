foresail_test(remote_read
  SOURCES config_test.cc dialect_test.cc evaluator_test.cc reply_test.cc transport_test.cc wire_encoder.cc
    xor_chunk_test.cc
  LINK foresail::remote_read rapidcheck)

add_executable(read_probe read_probe.cc)
target_link_libraries(read_probe PRIVATE foresail::remote_read fmt::fmt spdlog::spdlog)
target_compile_options(read_probe PRIVATE -O1)
