// The loop of a Recurrence kernel. Its state is uniform vectors, which stay in registers.
#pragma once

#include "backend/wasm/body.h"
#include "backend/wasm/sweep.h"

namespace treejit::wasm {

// `emitRow` computes the stage's row and makes its stores. Afterwards `body` has each Recur's
// value.
void emitTurns(Arithmetic& arithmetic, Body& body, const kernel::Kernel& kernel,
               const kernel::Stage& stage, const Range& turns, StepEmitter emitRow);

}  // namespace treejit::wasm
