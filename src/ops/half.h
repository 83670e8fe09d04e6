// Conversions of float16 and bfloat16, which kernels carry as their bits in an Int32.
#pragma once

#include "kernel/builder.h"

namespace treejit::ops {

// To Float32, exactly.
kernel::ValueId widenHalf(kernel::Builder& builder, kernel::ValueId bits, DType half);
// From any value type, rounding once to nearest, ties to even.
kernel::ValueId narrowToHalf(kernel::Builder& builder, kernel::ValueId value, DType half);

}  // namespace treejit::ops
