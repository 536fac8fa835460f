foresail_test(scaling
  SOURCES capacity_test.cc decision_test.cc guards_test.cc hpa_test.cc net_test.cc proposal_test.cc queue_test.cc
    relief_test.cc risk_test.cc sizing_test.cc tuner_test.cc
  LINK foresail::scaling)

add_executable(hpa_probe hpa_probe.cc)
target_link_libraries(hpa_probe PRIVATE foresail::kubernetes)
target_compile_options(hpa_probe PRIVATE -O1)
