foresail_test(kubernetes
  SOURCES
    binding_test.cc
    hpa_file_test.cc
  LINK foresail::kubernetes)
