add_subdirectory(network)

foresail_test(inference
  SOURCES features_test.cc forecaster_test.cc training_test.cc
  LINK foresail::inference foresail::io)
