# The native library and programs, and in a sanitized build the Catch2 tests.
option(TREEJIT_MPI "Build ranks and treejit-run --shard, if MPI is found" ON)
if(TREEJIT_MPI)
  find_package(MPI COMPONENTS C)
endif()

treejit_sources(library_sources src/native)
treejit_sources(cli_sources src/cli)
treejit_precompile(SOURCES ${library_sources} ${cli_sources})
list(FILTER library_sources EXCLUDE REGEX "/ranks\\.cpp$")
list(FILTER cli_sources EXCLUDE REGEX "/shards\\.cpp$")

add_library(treejit STATIC ${library_sources})
add_library(treejit::treejit ALIAS treejit)
target_compile_features(treejit PUBLIC cxx_std_20)
target_link_libraries(treejit PUBLIC treejit_formats PRIVATE treejit_warnings)

add_executable(treejit-run ${cli_sources})
target_link_libraries(treejit-run PRIVATE treejit treejit_warnings)

# Merely loading MPI can take a large part of a second, so only what uses it links it. treejit-run
# hands --shard over to a second build of itself.
if(MPI_C_FOUND)
  add_library(treejit_ranks STATIC src/native/ranks.cpp)
  add_library(treejit::ranks ALIAS treejit_ranks)
  set_target_properties(treejit_ranks PROPERTIES EXPORT_NAME ranks)
  target_compile_definitions(treejit_ranks INTERFACE TREEJIT_HAS_MPI)
  target_link_libraries(treejit_ranks PUBLIC treejit
    PRIVATE treejit_warnings $<BUILD_INTERFACE:MPI::MPI_C> $<INSTALL_INTERFACE:treejit::mpi>)

  add_executable(treejit-run-ranks ${cli_sources} src/cli/shards.cpp)
  target_link_libraries(treejit-run-ranks PRIVATE treejit_ranks treejit_warnings)
  add_dependencies(treejit-run treejit-run-ranks)
endif()
include(cmake/install.cmake)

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
target_link_libraries(treejit_tests PRIVATE treejit treejit_warnings Catch2::Catch2WithMain)
treejit_precompile(SOURCES ${test_sources} HEADERS random
  catch2/catch_test_macros.hpp catch2/generators/catch_generators.hpp
  catch2/matchers/catch_matchers_floating_point.hpp catch2/matchers/catch_matchers_string.hpp)

add_executable(treejit_gpu_worker tests/gpu/native_worker.cpp)
target_link_libraries(treejit_gpu_worker PRIVATE treejit_core treejit_warnings)
