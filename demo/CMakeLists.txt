find_package(civetweb CONFIG REQUIRED)

foresail_library(demo
  SOURCES generated_load.cc load.cc shop.cc
  USES io series
  PRIVATE fmt::fmt)

add_executable(demo_shop main.cc)
target_link_libraries(demo_shop PRIVATE foresail::demo civetweb::civetweb fmt::fmt)
