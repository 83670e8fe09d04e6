#include "backend/wasm/recurrence.h"

#include <vector>

namespace treejit::wasm {

using kernel::ValueId;

void emitTurns(Arithmetic& arithmetic, Body& body, const kernel::Kernel& kernel,
               const kernel::Stage& stage, const Range& turns, StepEmitter emitRow) {
  const Vector* goesOn = nullptr;
  for (ValueId value = 0; value < std::ssize(kernel.body); ++value) {
    const kernel::Instruction& instruction = kernel.body[value];
    if (instruction.opcode == kernel::Opcode::Carry) {
      body[value] = arithmetic.variable(body[instruction.operands[0]], 0);
    } else if (instruction.opcode == kernel::Opcode::Recur) {
      body[value] = body[instruction.operands[0]];
      if (instruction.immediate == 1) goesOn = &body[value];
    }
  }
  const auto emitTurn = [&](Scalar position, Lanes lanes) {
    body.enter(1, position);
    emitRow(position, lanes);
    // One carry's next value may be another carry, so all are copied before any is assigned.
    std::vector<Vector> next;
    for (const ValueId recur : stage.reductions) {
      next.push_back(arithmetic.variable(body[kernel.body[recur].operands[1]], 0));
    }
    for (size_t carry = 0; carry < next.size(); ++carry) {
      arithmetic.assign(body[stage.reductions[carry]], next[carry]);
    }
    body.leave(1);
  };
  Assembler& code = arithmetic.code();
  if (goesOn == nullptr) {
    sweep(code, turns, {}, emitTurn);
    return;
  }
  arithmetic.pushAny(*goesOn);
  code.emit(Op::If);
  code.emit(Op::Loop);
  emitTurn(0, {});
  arithmetic.pushAny(*goesOn);
  code.emit(Op::BrIf);
  code.end();
  code.end();
}

}  // namespace treejit::wasm
