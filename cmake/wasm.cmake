# The core's WebAssembly module, linked twice from the same objects: `core` is what ships, and
# `core_dev` skips the optimiser and keeps function names. web/core/ loads either.
treejit_sources(binding_sources src/bindings)
list(FILTER binding_sources EXCLUDE REGEX "/src/bindings/(formats|gpu)/")
add_library(treejit_bindings OBJECT ${binding_sources})
target_link_libraries(treejit_bindings PUBLIC treejit_core PRIVATE treejit_warnings)
treejit_precompile(SOURCES ${binding_sources} HEADERS emscripten/bind.h)

# File formats are a second module, `formats` or `formats_dev`, which web/formats/ loads.
treejit_sources(format_bindings src/bindings/formats)
add_library(treejit_format_bindings OBJECT ${format_bindings} src/bindings/boundary.cpp)
target_link_libraries(treejit_format_bindings PUBLIC treejit_formats PRIVATE treejit_warnings)
treejit_precompile(SOURCES ${format_bindings} HEADERS emscripten/bind.h)

# So is the WGSL back end, `gpu` or `gpu_dev`, which web/gpu/ loads.
treejit_sources(gpu_bindings src/bindings/gpu)
add_library(treejit_gpu_bindings OBJECT ${gpu_bindings} src/bindings/boundary.cpp)
target_link_libraries(treejit_gpu_bindings PUBLIC treejit_core PRIVATE treejit_warnings)
treejit_precompile(SOURCES ${gpu_bindings} HEADERS emscripten/bind.h)

set(glue_prefix ${PROJECT_SOURCE_DIR}/cmake/glue-prefix.js)

function(treejit_add_module target bindings)
  add_executable(${target})
  target_link_libraries(${target} PRIVATE ${bindings} embind)
  set_target_properties(${target} PROPERTIES LINK_DEPENDS ${glue_prefix})
  target_link_options(${target} PRIVATE ${ARGN}
    --no-entry --pre-js=${glue_prefix} -Wno-version-check
    # The loader supplies the compiled module, so the glue needs nothing from any host.
    -sENVIRONMENT=web -sWASM_ASYNC_COMPILATION=0 -sINCOMING_MODULE_JS_API=wasmMemory
    -sFILESYSTEM=0 -sASSERTIONS=0 -sDYNAMIC_EXECUTION=0
    -sIMPORTED_MEMORY -sINITIAL_MEMORY=16MB -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=4GB
    -sABORTING_MALLOC=0 -sALLOW_TABLE_GROWTH
    # With the stack lowest in memory, an overflow traps instead of overwriting static data.
    -sSTACK_SIZE=1MB -Wl,--stack-first
    -sEXPORTED_FUNCTIONS=_malloc,_free
    -sEXPORTED_RUNTIME_METHODS=wasmMemory,wasmTable,stackSave,stackRestore)
endfunction()

treejit_add_module(core treejit_bindings -Os)
treejit_add_module(core_dev treejit_bindings -O1 --profiling-funcs)
treejit_add_module(formats treejit_format_bindings -Os)
treejit_add_module(formats_dev treejit_format_bindings -O1 --profiling-funcs)
treejit_add_module(gpu treejit_gpu_bindings -Os)
treejit_add_module(gpu_dev treejit_gpu_bindings -O1 --profiling-funcs)
