# treejit_core is src/ without its bindings, commands and file formats; treejit_formats is apart so
# that it stays out of the main WebAssembly module. A folder named native/ is not built for the web.
treejit_sources(core_sources src)
list(FILTER core_sources EXCLUDE REGEX "/src/(bindings|cli|formats|native)/")
treejit_sources(hot_sources src/backend/cpu src/runtime)
list(APPEND hot_sources ${PROJECT_SOURCE_DIR}/src/backend/wasm/packing.cpp)
# These only prepare work, so they are compiled for size.
list(FILTER hot_sources EXCLUDE REGEX "/cpu/(block_program|registers|layout|interpreter|matmul|routines/routines)\\.cpp$")
treejit_sources(format_sources src/formats)
if(EMSCRIPTEN)
  list(FILTER core_sources EXCLUDE REGEX "/native/[^/]+$")
  list(FILTER format_sources EXCLUDE REGEX "/native/[^/]+$")
endif()

add_library(treejit_core STATIC ${core_sources})
target_include_directories(treejit_core PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src>)
target_link_libraries(treejit_core PUBLIC hwy::hwy PRIVATE treejit_warnings)
if(EMSCRIPTEN)
  # Static constructors run late, or never: see glue-prefix.js.
  target_compile_options(treejit_core PRIVATE -Wglobal-constructors)
else()
  target_link_libraries(treejit_core PRIVATE wgpu::native hwy::hwy_contrib)
endif()
if(TREEJIT_SANITIZE)
  set_property(SOURCE src/runtime/native/gpu_device.cpp PROPERTY COMPILE_DEFINITIONS TREEJIT_SANITIZE)
endif()
set_property(SOURCE ${hot_sources} PROPERTY COMPILE_OPTIONS ${TREEJIT_HOT_FLAGS})
list(REMOVE_ITEM core_sources ${hot_sources})
treejit_precompile(SOURCES ${core_sources} ${format_sources})

add_library(treejit_formats STATIC ${format_sources})
target_link_libraries(treejit_formats
  PUBLIC treejit_core $<BUILD_INTERFACE:nlohmann_json::nlohmann_json> PRIVATE treejit_zlib treejit_warnings)
