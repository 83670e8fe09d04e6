# The package's WebAssembly modules. Each is linked as NAME_dev, which keeps function names, and
# then optimised into NAME, which ships. web/NAME/ loads either.
set(glue_prefix ${PROJECT_SOURCE_DIR}/cmake/glue-prefix.js)
find_program(TREEJIT_WASM_OPT wasm-opt HINTS $ENV{EM_BINARYEN_ROOT}/bin REQUIRED)

add_library(treejit_boundary OBJECT src/bindings/boundary.cpp)
target_link_libraries(treejit_boundary PRIVATE treejit_core treejit_warnings)

# treejit_add_module(NAME library sources...)
function(treejit_add_module name library)
  set(linked ${name}_dev)
  add_executable(${linked} ${ARGN})
  treejit_precompile(SOURCES ${ARGN} HEADERS emscripten/bind.h)
  target_link_libraries(${linked} PRIVATE treejit_boundary ${library} treejit_warnings embind)
  set_target_properties(${linked} PROPERTIES LINK_DEPENDS ${glue_prefix})
  target_link_options(${linked} PRIVATE
    -O1 --profiling-funcs --no-entry --pre-js=${glue_prefix} -Wno-version-check
    # The loader supplies the compiled module, so the glue needs nothing from any host.
    -sENVIRONMENT=web -sWASM_ASYNC_COMPILATION=0 -sINCOMING_MODULE_JS_API=wasmMemory
    -sFILESYSTEM=0 -sASSERTIONS=0 -sDYNAMIC_EXECUTION=0
    # With a larger start, V8 runs a full collection as soon as the memory is shared.
    -sIMPORTED_MEMORY -sINITIAL_MEMORY=4MB -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=4GB
    -sABORTING_MALLOC=0 -sALLOW_TABLE_GROWTH
    # With the stack lowest in memory, an overflow traps instead of overwriting static data.
    -sSTACK_SIZE=1MB -Wl,--stack-first
    -sEXPORTED_FUNCTIONS=_malloc,_free
    -sEXPORTED_RUNTIME_METHODS=wasmMemory,wasmTable,stackSave,stackRestore)

  # Emscripten's own settings aim at the raw size, and these at the gzipped one: instances of a
  # template stay whole and side by side, where gzip finds that they are alike. A lower limit on
  # inlining would gzip a little smaller, but engines take time for each function on its first call.
  add_custom_command(OUTPUT ${name}.wasm ${name}.js DEPENDS ${linked} COMMENT "Optimising ${name}"
    COMMAND ${TREEJIT_WASM_OPT} ${linked}.wasm -o ${name}.wasm
      --one-caller-inline-max-function-size=100 --always-inline-max-function-size=6
      --low-memory-unused -Oz -Oz --reorder-functions-by-name
      --strip-debug --strip-producers --strip-target-features
    COMMAND ${CMAKE_COMMAND} -E copy ${linked}.js ${name}.js)
  add_custom_target(${name} DEPENDS ${name}.wasm)
endfunction()

file(GLOB core_bindings CONFIGURE_DEPENDS src/bindings/*.cpp)
list(FILTER core_bindings EXCLUDE REGEX "/boundary\\.cpp$")
treejit_add_module(core treejit_core ${core_bindings})

# These load on demand, so that the main entry does not carry them.
treejit_sources(format_bindings src/bindings/formats)
treejit_add_module(formats treejit_formats ${format_bindings})
treejit_sources(gpu_bindings src/bindings/gpu)
treejit_add_module(gpu treejit_core ${gpu_bindings})
