// Long runs that are only copied or cleared go to the engine, which uses wider registers than
// WebAssembly has and writes whole cache lines without reading them first.
#pragma once

#include <cstdint>

#include "backend/wasm/addresses.h"

namespace treejit::wasm {

// From this many positions of the vector axis on, `emitBulkRun` beats a loop. 0 if it cannot do
// the kernel's work, or if the axis is known to be shorter.
int32_t shortestBulkRun(const kernel::Kernel& kernel);

// Makes all stores for `length` positions of the vector axis, from the one that was entered.
void emitBulkRun(Assembler& code, Addresses& addresses, const kernel::Kernel& kernel,
                 Scalar length);

}  // namespace treejit::wasm
