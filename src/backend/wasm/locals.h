// Keeps the number of locals near the number of values that are alive at once. Engines pay for each
// local on entry and at each branch, and refuse more than 50,000.
#pragma once

#include <cstdint>
#include <span>

#include "backend/wasm/assembler.h"

namespace treejit::wasm {

// Renumbers the locals and counts them. `isVector` tells the type of each local as it is now.
void shareLocals(Function& function, std::span<const uint8_t> isVector);

}  // namespace treejit::wasm
