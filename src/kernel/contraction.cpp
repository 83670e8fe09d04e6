#include "kernel/contraction.h"

#include <algorithm>

#include "kernel/builder.h"

namespace treejit::kernel {

const Instruction& contractionOf(const Kernel& matmul) {
  return *std::ranges::find(matmul.body, Opcode::Contract, &Instruction::opcode);
}

int factorOf(const Kernel& matmul, int side) {
  return static_cast<int>(matmul.body[contractionOf(matmul).operands[side]].immediate);
}

Kernel asSumOfProducts(const Kernel& matmul) {
  const bool hasRow = matmul.reduceAxes() != 0;
  Kernel loop = rewriteBody(matmul, [&](Builder& builder, const Instruction& instruction) {
    if (instruction.opcode != Opcode::Contract) return builder.add(instruction);
    const ValueId product =
        builder.apply(Opcode::Mul, instruction.operands[0], instruction.operands[1]);
    // A sum starts from 0, which matters if the one product is -0.
    if (!hasRow) return builder.apply(Opcode::Add, product, builder.bits(instruction.type, 0));
    return builder.add({Opcode::Reduce,
                        instruction.type,
                        {product, noValue, noValue},
                        static_cast<uint64_t>(Opcode::Add)});
  });
  loop.kind = Kind::Loop;
  return loop;
}

}  // namespace treejit::kernel
