# What every target of ours is compiled with.
add_library(foresail_options INTERFACE)
target_include_directories(foresail_options INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_options(foresail_options INTERFACE
  -Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers -fno-math-errno -fopenmp-simd
  $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict> # GCC 12 reports overlaps inside std::string that cannot happen.
  $<$<BOOL:${FORESAIL_WERROR}>:-Werror>)

# foresail_library(NAME SOURCES ... [USES folder...] [PRIVATE library...]) defines foresail::NAME.
function(foresail_library name)
  cmake_parse_arguments(ARG "" "" "SOURCES;USES;PRIVATE" ${ARGN})
  list(TRANSFORM ARG_USES PREPEND foresail::)
  add_library(foresail_${name} STATIC ${ARG_SOURCES})
  add_library(foresail::${name} ALIAS foresail_${name})
  target_link_libraries(foresail_${name} PUBLIC foresail_options ${ARG_USES} PRIVATE ${ARG_PRIVATE})
endfunction()

add_custom_target(unit_tests)

# foresail_test(NAME SOURCES ... LINK ...) defines NAME_test, whose cases CTest finds by itself.
function(foresail_test name)
  cmake_parse_arguments(ARG "" "" "SOURCES;LINK" ${ARGN})
  add_executable(${name}_test ${ARG_SOURCES})
  add_dependencies(unit_tests ${name}_test)
  target_link_libraries(${name}_test PRIVATE foresail_options GTest::gmock GTest::gtest_main fmt::fmt ${ARG_LINK})
  target_compile_options(${name}_test PRIVATE -O1) # Compiling a test takes longer than running it.
  target_compile_definitions(${name}_test PRIVATE FORESAIL_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  gtest_discover_tests(${name}_test TEST_PREFIX ${name}. DISCOVERY_MODE PRE_TEST
    PROPERTIES ENVIRONMENT RC_PARAMS=seed=1)
endfunction()
