// The loops along one axis.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "backend/wasm/memory.h"
#include "backend/wasm/stepping.h"

namespace treejit::wasm {

struct Range {
  Scalar begin;
  Scalar end;
  // The length of the axis, if it is constant and the range is all of it or one of its blocks. A
  // block is a whole number of wide steps, unless it is the last.
  std::optional<int64_t> wholeLength;
};

using StepEmitter = std::function<void(Scalar position, Lanes lanes)>;

// Covers the range with wide steps and then with what the remainder needs. `emitStep` is called
// once for each kind of step.
void sweep(Assembler& code, const Range& range, Stepping stepping, const StepEmitter& emitStep);

}  // namespace treejit::wasm
