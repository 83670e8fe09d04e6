// The binary format of WebAssembly.
#pragma once

#include <span>
#include <string>

#include "backend/wasm/assembler.h"

namespace treejit::wasm {

// The bytes of a module that imports `core.memory` and exports function k under the name "k".
std::string encodeModule(std::span<const Function> functions, bool sharesMemory = false);

}  // namespace treejit::wasm
