# Compiler settings shared by every target.
option(TREEJIT_SANITIZE "Build for testing: unoptimised, under ASan and UBSan" OFF)
set(TREEJIT_TOOLCHAIN "$ENV{TREEJIT_TOOLCHAIN}" CACHE PATH "The conda environment with libraries")
set(TREEJIT_CACHE "$ENV{TREEJIT_CACHE}" CACHE PATH "The per-user cache, shared by all checkouts")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# A contracted a*b+c rounds differently, and results must not depend on the back end.
set(TREEJIT_FLAGS -ffp-contract=off)
# For the folders whose loops do the arithmetic.
set(TREEJIT_HOT_FLAGS -O3)

if(EMSCRIPTEN)
  list(APPEND TREEJIT_FLAGS -Oz -DNDEBUG -msimd128 -fwasm-exceptions -fno-c++-static-destructors
    -fno-rtti -DEMSCRIPTEN_HAS_UNBOUND_TYPE_NAMES=0)
  add_link_options(-msimd128 -fwasm-exceptions -fno-rtti)
elseif(TREEJIT_SANITIZE)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  list(APPEND TREEJIT_FLAGS -O0 -gline-tables-only -D_GLIBCXX_ASSERTIONS ${sanitizers})
  set(TREEJIT_HOT_FLAGS -O1)
  add_link_options(${sanitizers})
else()
  list(APPEND TREEJIT_FLAGS -O2 -DNDEBUG)
endif()
add_compile_options(${TREEJIT_FLAGS})

if(NOT EMSCRIPTEN AND NOT APPLE)
  add_link_options(-fuse-ld=lld)
endif()

# Linked by the project's own targets, and not by third-party code.
add_library(treejit_warnings INTERFACE)
target_compile_options(treejit_warnings INTERFACE
  -Wall -Wextra -Wimplicit-fallthrough -Wno-missing-field-initializers -Werror)

# Sets `variable` to the .cpp files under the given folders.
function(treejit_sources variable)
  list(TRANSFORM ARGN APPEND /*.cpp OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE found CONFIGURE_DEPENDS ${patterns})
  set(${variable} ${found} PARENT_SCOPE)
endfunction()
