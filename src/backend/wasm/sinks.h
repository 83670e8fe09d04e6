// Orders the work of one loop body: each value, then at once whatever takes it, which frees its
// registers.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "backend/wasm/accumulator.h"
#include "backend/wasm/body.h"

namespace treejit::wasm {

// What is done with a value at each position, or a load that has waited for it.
struct Sink {
  enum class Kind : uint8_t { Accumulate, Store, Keep, Load };
  // It runs as soon as this value is known.
  kernel::ValueId after;
  Kind kind;
  // Of the accumulator, the store or the load.
  int number;
};

std::vector<Sink> sinksOf(const kernel::Kernel& kernel, const Bundles& bundles,
                          const std::vector<int>& stores);

// Computes those of the values that belong at this depth, each followed by its sinks.
void emitValues(Body& body, const std::vector<kernel::ValueId>& values, int depth,
                std::vector<Sink> sinks = {}, std::span<Accumulator> accumulators = {});

}  // namespace treejit::wasm
