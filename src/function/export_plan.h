// A plan's part of an exported program. It is apart from function/export.h so that the main
// WebAssembly module can leave it, and the listing of generated code, to one that loads on demand.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "function/json_writer.h"
#include "kernel/plan.h"

namespace treejit {

// The text of the code that a back end generates for a kernel; empty if it generates none.
using Listing = std::string (*)(const kernel::Kernel& kernel);

// Writes the members "kernels", "steps" and "buffers". `listing` may be null.
void exportPlan(JsonWriter& json, const Plan& plan, std::span<const int64_t> symbols,
                Listing listing);

}  // namespace treejit
