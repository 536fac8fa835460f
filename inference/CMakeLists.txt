add_subdirectory(network)

find_package(Eigen3 REQUIRED)
find_package(ZLIB REQUIRED)

foresail_library(inference
  SOURCES
    ensemble/blend.cc ensemble/calibration.cc ensemble/error_record.cc ensemble/forecaster.cc ensemble/model_set.cc ensemble/predictor.cc
    features/cycle.cc features/seasons.cc features/variates.cc features/window.cc
    models/ordinary_load.cc models/outlook.cc models/ridge.cc models/simple.cc models/transformer.cc
    training/examples.cc training/model_file.cc training/train.cc
  USES network series
  PRIVATE Eigen3::Eigen fmt::fmt ZLIB::ZLIB)
