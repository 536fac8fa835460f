foresail_test(kubernetes
  SOURCES
    autoscalers_test.cc
    binding_test.cc
    cron_test.cc
    own_hpa_test.cc
  LINK foresail::kubernetes)
