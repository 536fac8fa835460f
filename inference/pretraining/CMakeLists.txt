foresail_library(pretraining
  SOURCES curves.cc generated_load.cc pretraining.cc rhythms.cc round.cc
  USES inference
  PRIVATE Eigen3::Eigen)

add_executable(pretrain main.cc)
target_link_libraries(pretrain PRIVATE foresail::pretraining foresail::io fmt::fmt)
