# Third-party libraries, under the same target names natively and for WebAssembly.
list(APPEND CMAKE_PREFIX_PATH ${TREEJIT_TOOLCHAIN})

# Exposes one folder of the toolchain's headers: the others are for the host, and would shadow
# Emscripten's own.
function(treejit_import_headers target folder)
  set(parent ${PROJECT_BINARY_DIR}/include)
  file(MAKE_DIRECTORY ${parent})
  file(CREATE_LINK ${TREEJIT_TOOLCHAIN}/include/${folder} ${parent}/${folder} SYMBOLIC)
  add_library(${target} INTERFACE IMPORTED)
  target_include_directories(${target} SYSTEM INTERFACE ${parent})
endfunction()

if(EMSCRIPTEN)
  treejit_import_headers(hwy::hwy hwy)
  treejit_import_headers(nlohmann_json::nlohmann_json nlohmann)
else()
  find_package(hwy REQUIRED)
  find_package(nlohmann_json REQUIRED)
  find_library(TREEJIT_WGPU_LIBRARY wgpu_native REQUIRED)
  find_path(TREEJIT_WGPU_HEADERS wgpu.h REQUIRED)
  add_library(wgpu::native UNKNOWN IMPORTED)
  set_target_properties(wgpu::native PROPERTIES
    IMPORTED_LOCATION ${TREEJIT_WGPU_LIBRARY} INTERFACE_INCLUDE_DIRECTORIES ${TREEJIT_WGPU_HEADERS})
endif()

# Only inflate and CRC-32, from sources that tools/build/cmake.js fetches.
set(TREEJIT_ZLIB "" CACHE PATH "zlib's sources")
set(zlib_sources adler32.c crc32.c inffast.c inflate.c inftrees.c zutil.c)
list(TRANSFORM zlib_sources PREPEND ${TREEJIT_ZLIB}/)
add_library(treejit_zlib STATIC ${zlib_sources})
target_include_directories(treejit_zlib SYSTEM PUBLIC $<BUILD_INTERFACE:${TREEJIT_ZLIB}>)
target_compile_options(treejit_zlib PRIVATE -O2 -w)
