// A naive evaluator of loop, matmul and scatter kernels, one position and one value at a time. It
// shares no code with the back ends, not even the schedule.
#pragma once

#include <cstddef>
#include <vector>

#include "kernel/kernel.h"

namespace treejit::test {

using Buffers = std::vector<std::vector<std::byte>>;

// Math and float reductions are worked out in long double, and then rounded.
void evaluateKernel(const kernel::Kernel& kernel, const std::vector<kernel::Word>& parameters,
                    Buffers& buffers);

// One operation on the zero-extended bits of its operands, whose first has the type `from`.
uint64_t evaluateOpcode(const kernel::Instruction& instruction, DType from, uint64_t a, uint64_t b,
                        uint64_t c);

}  // namespace treejit::test
