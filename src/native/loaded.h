// Functions that JavaScript saved.
#pragma once

#include <string>
#include <string_view>

#include "native/jit.h"

namespace treejit::native {

// It has its own copy of any Variable that it assigns to.
struct LoadedFunction : Jitted {
  std::string name;
  // Lists of arguments with a spec for each tensor: those that it takes, and those that were
  // traced.
  Tree signature;
  Tree examples;
  // The record of the results' containers that JavaScript's `load` reads. It names tensors 0, 1,
  // ...
  std::string resultJson;
};

// Verifies the bytes of a file. A damaged one is a Format error.
LoadedFunction loadFunction(std::string_view file, Device device = Device::Auto);

}  // namespace treejit::native
