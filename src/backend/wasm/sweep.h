// The loops along one axis.
#pragma once

#include <cstdint>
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

// Borrows a function of (position, lanes), for a fraction of the code that std::function takes.
class StepEmitter {
 public:
  template <class Emit>
  StepEmitter(const Emit& emit)  // NOLINT(google-explicit-constructor)
      : emit_(&emit), call_([](const void* erased, Scalar position, Lanes lanes) {
          (*static_cast<const Emit*>(erased))(position, lanes);
        }) {}

  void operator()(Scalar position, Lanes lanes) const { call_(emit_, position, lanes); }

 private:
  const void* emit_;
  void (*call_)(const void*, Scalar, Lanes);
};

// Covers the range with wide steps and then with what the remainder needs. `emitStep` is called
// once for each kind of step.
void sweep(Assembler& code, const Range& range, Stepping stepping, const StepEmitter& emitStep);

}  // namespace treejit::wasm
