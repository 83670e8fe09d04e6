# The core's WebAssembly module, linked twice from the same objects: `core` is what ships, and
# `core_dev` skips the optimiser and keeps function names. web/core/ loads either.
treejit_sources(binding_sources src/bindings)
add_library(treejit_bindings OBJECT ${binding_sources})
target_link_libraries(treejit_bindings PUBLIC treejit_core PRIVATE treejit_warnings)
treejit_precompile(SOURCES ${binding_sources} HEADERS emscripten/bind.h)

set(glue_prefix ${PROJECT_SOURCE_DIR}/cmake/glue-prefix.js)

function(treejit_add_core target)
  add_executable(${target})
  target_link_libraries(${target} PRIVATE treejit_bindings embind)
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

treejit_add_core(core -Os)
treejit_add_core(core_dev -O1 --profiling-funcs)
