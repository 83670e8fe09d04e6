# The native programs: treejit-run, and in a sanitized build the Catch2 tests.
treejit_sources(cli_sources src/cli)
if(cli_sources)
  add_executable(treejit-run ${cli_sources})
  target_link_libraries(treejit-run PRIVATE treejit_formats treejit_warnings)
  treejit_precompile(SOURCES ${cli_sources})
endif()

if(NOT TREEJIT_SANITIZE)
  add_subdirectory(tests/fuzz EXCLUDE_FROM_ALL)
  return()
endif()

set(TREEJIT_TEST_FILTER "" CACHE STRING "Build only test files whose path matches this pattern")
find_package(Catch2 3 REQUIRED)
treejit_sources(candidates tests/cpp)
set(test_sources "")
foreach(source IN LISTS candidates)
  file(RELATIVE_PATH path ${PROJECT_SOURCE_DIR} ${source})
  # A file without test cases supports the others, so no filter leaves it out.
  file(STRINGS ${source} cases REGEX "TEST_CASE" LIMIT_COUNT 1)
  if(NOT cases OR NOT TREEJIT_TEST_FILTER OR path MATCHES "${TREEJIT_TEST_FILTER}")
    list(APPEND test_sources ${source})
  endif()
endforeach()

add_executable(treejit_tests ${test_sources})
target_include_directories(treejit_tests PRIVATE tests/cpp)
target_link_libraries(treejit_tests PRIVATE treejit_formats treejit_warnings Catch2::Catch2WithMain)
treejit_precompile(SOURCES ${test_sources} HEADERS random
  catch2/catch_test_macros.hpp catch2/generators/catch_generators.hpp
  catch2/matchers/catch_matchers_floating_point.hpp catch2/matchers/catch_matchers_string.hpp)

add_executable(treejit_gpu_worker tests/gpu/native_worker.cpp)
target_link_libraries(treejit_gpu_worker PRIVATE treejit_core treejit_warnings)
