# libFuzzer targets for the parsers, built only on request. See docs/building.md.
treejit_sources(fuzzed_sources ../../src)
list(FILTER fuzzed_sources EXCLUDE REGEX
  "/src/(backend/wasm|backend/wgsl|bindings|cli|native|runtime/native/gpu_)")
add_library(treejit_fuzzed STATIC ${fuzzed_sources})
target_include_directories(treejit_fuzzed PUBLIC ../../src)
target_link_libraries(treejit_fuzzed PRIVATE hwy::hwy hwy::hwy_contrib nlohmann_json::nlohmann_json treejit_zlib)
set(checks -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
target_compile_options(treejit_fuzzed PUBLIC -O1 -gline-tables-only -D_GLIBCXX_ASSERTIONS ${checks})
target_link_options(treejit_fuzzed PUBLIC ${checks})

foreach(parser capture function json npy npz safetensors structure text)
  add_executable(fuzz_${parser} ${parser}.cpp)
  target_link_libraries(fuzz_${parser} PRIVATE treejit_fuzzed)
endforeach()
treejit_sources(viewer_sources ../../inspector/model)
target_sources(fuzz_capture PRIVATE ${viewer_sources})
target_include_directories(fuzz_capture PRIVATE ../../inspector)
target_sources(fuzz_text PRIVATE ../../src/cli/options.cpp)
