// Replaces each Math instruction with the plain instructions of its definition in math/.
#pragma once

#include <cstdint>

#include "kernel/kernel.h"

namespace treejit::kernel {

// Loose is for a target whose compiler may reassociate sums, as GPU drivers do. Unfused is exact,
// on one without fused multiply-add.
enum class Rounding : uint8_t { Exact, Loose, Unfused };

// Besides float arithmetic, comparisons and selects, the expansions use Bitcast, and Add, Sub, And,
// Or, Xor and shifts by constants on unsigned integers as wide as the floats. Back ends take a
// SelectRare on the rare side of another as a plain Select.
Kernel expandMath(const Kernel& kernel, Rounding rounding = Rounding::Exact);

class Builder;

// Expands one Math instruction, whose operands the builder already has.
ValueId appendMath(Builder& builder, const Instruction& instruction, Rounding rounding);

}  // namespace treejit::kernel
