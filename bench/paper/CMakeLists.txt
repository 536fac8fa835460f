find_package(CLI11 CONFIG REQUIRED)

foresail_library(paper
  SOURCES dataset.cc experiments.cc report.cc training.cc windows.cc
  USES io network series
  PRIVATE fmt::fmt)

add_executable(paper_bench main.cc)
target_link_libraries(paper_bench PRIVATE foresail::paper CLI11::CLI11 fmt::fmt)
target_compile_definitions(paper_bench PRIVATE FORESAIL_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_compile_options(paper_bench PRIVATE -O0) # CLI11 is slow to compile, and the work is in the library.
