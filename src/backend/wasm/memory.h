// Moves lanes between memory and vectors. No byte is touched that no active lane needs.
#pragma once

#include <cstdint>

#include "backend/wasm/arithmetic.h"

namespace treejit::wasm {

// The positions that one step of a loop covers.
struct Lanes {
  int count = 1;
  // If there is one, only so many of the first lanes exist: from 1 to `count`.
  Local active = Local::None;

  [[nodiscard]] bool isPartial() const { return active != Local::None; }
};

// Lane k is at `address + offset + k * step`, plus `(*indices)[k]` elements if there are any.
struct Place {
  DType element = DType::Float32;
  Scalar address;
  // Not negative. It is added without wrapping, so it needs an address that is valid by itself.
  int32_t offset = 0;
  Scalar step;
  const Vector* indices = nullptr;
};

struct Spot {
  Scalar address;
  int32_t offset;
};

// Leaves out the indices.
Spot spotOfLane(Assembler& code, const Place& place, int lane);

// The result is uniform if all lanes are at one address.
Vector loadLanes(Arithmetic& arithmetic, const Place& place, Lanes lanes);
// Lanes are written in order, so they may share an address.
void storeLanes(Arithmetic& arithmetic, const Place& place, Lanes lanes, const Vector& value,
                bool accumulates = false);

}  // namespace treejit::wasm
