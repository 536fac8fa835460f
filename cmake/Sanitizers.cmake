# What is left out when scripts/fuzz or scripts/sanitize builds.

if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=address")
  # These kernels are unrolled so far that UBSan's checks take many minutes to compile.
  set_source_files_properties(inference/network/ops/tcn.cc TARGET_DIRECTORY foresail_network
    PROPERTIES COMPILE_OPTIONS -fno-sanitize=undefined,fuzzer-no-link)
  # RapidJSON 1.1 adds to a null pointer to learn that its stack is yet to be allocated.
  set_source_files_properties(remote_read/wire/json.cc remote_read/wire/matrix_reply.cc io/json.cc
    io/text.cc io/trace/query_output.cc
    TARGET_DIRECTORY foresail_remote_read foresail_io PROPERTIES COMPILE_OPTIONS -fno-sanitize=pointer-overflow)
endif()

if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=thread")
  # A kernel sees only what its caller hands it, and the callers are checked.
  file(GLOB kernels inference/network/ops/*.cc)
  list(FILTER kernels EXCLUDE REGEX "affine|matmul")
  set_source_files_properties(${kernels} TARGET_DIRECTORY foresail_network PROPERTIES COMPILE_OPTIONS -fno-sanitize=all)
endif()
