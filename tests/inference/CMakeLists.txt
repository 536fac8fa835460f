add_subdirectory(network)

foresail_test(inference
  SOURCES features_test.cc forecaster_test.cc local_time_test.cc pretrained_test.cc pretraining_test.cc training_test.cc
  LINK foresail::inference foresail::io foresail::pretraining)
