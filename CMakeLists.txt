# Builds the core natively or, under Emscripten, as WebAssembly. The scripts in tools/ drive it:
# see docs/building.md. Sources are found by folder, so a new file needs no edit here.
cmake_minimum_required(VERSION 3.28)
project(treejit LANGUAGES C CXX)

include(cmake/options.cmake)
include(cmake/precompile.cmake)
include(cmake/dependencies.cmake)
include(cmake/libraries.cmake)

if(EMSCRIPTEN)
  include(cmake/wasm.cmake)
else()
  include(cmake/native.cmake)
endif()

if(EXISTS ${PROJECT_SOURCE_DIR}/inspector/CMakeLists.txt)
  add_subdirectory(inspector)
endif()
