// Scalar operations as WGSL expressions, with the edge cases of kernel/opcode.h.
//
// WGSL lets a compiler assume that no NaN, infinity or signed zero occurs, and forbids them in
// constant expressions. So tests for NaN read bits, and such constants are made at run time.
#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "backend/wgsl/shader_writer.h"
#include "kernel/opcode.h"

namespace treejit::wgsl {

std::string constantExpression(DType type, uint64_t bits);

// The operands are names. `type` is that of the first, or of the second for a Select.
std::string operationExpression(ShaderWriter& shader, kernel::Opcode opcode, DType type,
                                const std::array<std::string, 3>& operands);
std::string conversionExpression(ShaderWriter& shader, DType from, DType to,
                                 const std::string& value);

// A float that the compiler must round here, and cannot fuse or reassociate with what uses it.
std::string roundedExpression(ShaderWriter& shader, const std::string& value);

// Makes `isNan(x)` available.
void declareIsNan(ShaderWriter& shader);

}  // namespace treejit::wgsl
