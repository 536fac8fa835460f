add_subdirectory(network)

find_package(Eigen3 REQUIRED)
find_package(ZLIB REQUIRED)

foresail_library(inference
  SOURCES
    ensemble/blend.cc ensemble/calibration.cc ensemble/error_record.cc ensemble/forecaster.cc ensemble/model_set.cc ensemble/predictor.cc
    features/cycle.cc features/habits.cc features/local_clock.cc features/mlp_input.cc features/season_path.cc
    features/seasons.cc features/variates.cc features/window.cc
    models/mixture.cc models/mlp.cc models/ordinary_load.cc models/outlook.cc models/pretrained.cc models/ridge.cc
    models/simple.cc models/transformer.cc
    training/examples.cc training/fine_tuning.cc training/learner.cc training/model_file.cc training/train.cc
  USES network series
  PRIVATE Eigen3::Eigen fmt::fmt ZLIB::ZLIB)

set(weights ${CMAKE_CURRENT_SOURCE_DIR}/weights)
set_source_files_properties(models/pretrained.cc PROPERTIES
  COMPILE_OPTIONS -Wa,-I${weights}
  OBJECT_DEPENDS "${weights}/mlp.weights;${weights}/wtt.weights")

if(BUILD_TESTING)
  add_subdirectory(pretraining)
endif()
