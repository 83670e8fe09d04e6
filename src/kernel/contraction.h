// The Contract instruction of a Matmul kernel.
#pragma once

#include "kernel/kernel.h"

namespace treejit::kernel {

const Instruction& contractionOf(const Kernel& matmul);

// The access of the left factor (0) or the right one (1).
int factorOf(const Kernel& matmul, int side);

// The same work as a Loop that sums products, for results too thin to fill a tile. The caller
// chooses its vector axis.
Kernel asSumOfProducts(const Kernel& matmul);

}  // namespace treejit::kernel
