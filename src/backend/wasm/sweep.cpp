#include "backend/wasm/sweep.h"

#include <algorithm>

namespace treejit::wasm {

void sweep(Assembler& code, const Range& range, Stepping stepping, const StepEmitter& emitStep) {
  const int narrow = stepping.narrow;
  const int wide = stepping.wide;
  // A loop of so few turns costs as much as a small body does, and hides what stays the same.
  const int mostStraightSteps = stepping.hasMiddle ? 2 : 1;
  if (range.wholeLength && *range.wholeLength <= int64_t{mostStraightSteps} * wide) {
    const auto length = static_cast<int>(*range.wholeLength);
    for (int first = 0; first < length; first += wide) {
      emitStep(first, {std::min(wide, length - first)});
    }
    return;
  }
  const Local position = code.copy(range.begin);
  const auto wholeSteps = [&](int lanes) {
    code.repeat(position, code.add(range.end, 1 - lanes), lanes,
                [&] { emitStep(position, {lanes}); });
  };
  wholeSteps(wide);
  if (wide == 1) return;
  if (range.wholeLength) {
    const auto rest = static_cast<int>(*range.wholeLength % wide);
    if (rest == 0) return;
    code.beginIf(Op::I32LtS, position, range.end);
    emitStep(*range.wholeLength - rest, {rest});
    code.end();
    return;
  }
  if (stepping.hasMiddle) wholeSteps(narrow);
  code.repeat(position, range.end, narrow, [&] {
    const Local left = code.integer(Op::I32Sub, range.end, position);
    // Without a middle loop, more than one step may be left.
    emitStep(position, {narrow, stepping.hasMiddle ? left : code.copy(code.minimum(left, narrow))});
  });
}

}  // namespace treejit::wasm
