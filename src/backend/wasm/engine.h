// What the back end needs from the WebAssembly engine that runs the core.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "backend/wasm/vector.h"

namespace treejit::wasm {

// An emitted function, once it is in the core's function table.
using Entry = void (*)(const void*, int32_t, int32_t, void*);

struct Engine {
  Features features;
  // Instantiates a module and fills in an entry for each of its functions. False if it may not.
  bool (*install)(std::string_view module, std::span<Entry> entries) = nullptr;
  void (*release)(Entry entry) = nullptr;
  bool sharesMemory = false;
};

}  // namespace treejit::wasm
