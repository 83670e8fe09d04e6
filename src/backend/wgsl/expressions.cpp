#include "backend/wgsl/expressions.h"

#include <cmath>

#include "base/error.h"
#include "kernel/kernel.h"

namespace treejit::wgsl {
namespace {

using kernel::Opcode;

// Declares `fn name` with the rest of its text, and gives a call of it.
std::string callHelper(ShaderWriter& shader, std::string_view name, std::string_view definition,
                       std::string_view arguments) {
  declareIsNan(shader);
  if (shader.isNew(name)) shader.declare(cat("fn ", name, definition));
  return cat(name, "(", arguments, ")");
}

std::string floatComparison(ShaderWriter& shader, std::string_view name, std::string_view sign,
                            const std::string& a, const std::string& b) {
  return callHelper(
      shader, name,
      cat("(a: f32, b: f32) -> bool { return (a ", sign, " b) & !(isNan(a) | isNan(b)); }"),
      cat(a, ", ", b));
}

std::string less(ShaderWriter& shader, DType type, const std::string& a, const std::string& b) {
  return isFloat(type) ? floatComparison(shader, "isLess", "<", a, b) : cat("(", a, " < ", b, ")");
}

std::string equal(ShaderWriter& shader, DType type, const std::string& a, const std::string& b) {
  return isFloat(type) ? floatComparison(shader, "isEqual", "==", a, b)
                       : cat("(", a, " == ", b, ")");
}

// Floats order as their bits do, once the negative ones are flipped.
std::string extreme(ShaderWriter& shader, bool isMin, DType type, const std::string& a,
                    const std::string& b) {
  if (type == DType::Bool) return cat(a, isMin ? " & " : " | ", b);
  if (!isFloat(type)) return cat(isMin ? "min(" : "max(", a, ", ", b, ")");
  return callHelper(shader, isMin ? "minimum" : "maximum",
                    cat(R"((a: f32, b: f32) -> f32 {
  let bits = bitcast<vec2<i32>>(vec2(a, b));
  let order = bits ^ ((bits >> vec2(31u)) & vec2(0x7fffffff));
  let takesB = isNan(b) | (!isNan(a) & (order.y )",
                        isMin ? "<" : ">", R"( order.x));
  return bitcast<f32>(select(bits.x, bits.y, takesB));
})"),
                    cat(a, ", ", b));
}

constexpr std::string_view toInt32 = R"((x: f32) -> i32 {
  let inRange = i32(clamp(x, -2147483648f, 2147483520f));
  return select(select(inRange, 2147483647i, x >= 2147483648f), 0i, isNan(x));
})";

constexpr std::string_view toUInt32 = R"((x: f32) -> u32 {
  let inRange = u32(clamp(x, 0f, 4294967040f));
  return select(select(inRange, 4294967295u, x >= 4294967296f), 0u, isNan(x));
})";

// To the nearest, with ties to even. The fraction keeps 30 bits, of which the last is sticky.
constexpr std::string_view fromFloat64 = R"((words: vec2<u32>) -> f32 {
  let negative = words.y & 0x80000000u;
  let exponent = i32((words.y >> 20u) & 0x7ffu) - 896;
  let fraction =
      ((words.y & 0xfffffu) << 10u) | (words.x >> 22u) | u32((words.x & 0x3fffffu) != 0u);
  if (exponent >= 255) {
    let quiet = select(0u, 0x400000u, exponent == 1151 && fraction != 0u);
    return bitcast<f32>(negative | 0x7f800000u | quiet);
  }
  if (exponent < -23) { return bitcast<f32>(negative); }
  let shift = u32(7 + max(0, 1 - exponent));
  let whole = fraction | 0x40000000u;
  let nearest = (whole + (1u << (shift - 1u)) - 1u + ((whole >> shift) & 1u)) >> shift;
  return bitcast<f32>(negative | ((u32(max(exponent, 1) - 1) << 23u) + nearest));
})";

}  // namespace

void declareIsNan(ShaderWriter& shader) {
  if (!shader.isNew("isNan")) return;
  shader.declare(
      "fn isNan(x: f32) -> bool { return (bitcast<u32>(x) & 0x7fffffffu) > 0x7f800000u; }");
}

std::string roundedExpression(ShaderWriter& shader, const std::string& value) {
  return callHelper(shader, "rounded",
                    "(x: f32) -> f32 { return bitcast<f32>(bitcast<u32>(x) | u.zero); }", value);
}

std::string constantExpression(DType type, uint64_t bits) {
  if (type == DType::Bool) return bits != 0 ? "true" : "false";
  if (type == DType::UInt32) return cat(bits, "u");
  if (type == DType::Int32) return cat("i32(", static_cast<int32_t>(bits), ")");
  // A visible 0 would let a compiler fold x * 0 and x + 0.
  const double number = kernel::numberOf(type, bits);
  const bool isOrdinary = std::abs(number) > 1e-37 && std::abs(number) < 1e38;
  return isOrdinary ? cat(numberText(number), "f") : cat("bitcast<f32>(", bits, "u | u.zero)");
}

std::string conversionExpression(ShaderWriter& shader, DType from, DType to,
                                 const std::string& value) {
  if (from == to) return value;
  if (from == DType::Float64) return callHelper(shader, "fromFloat64", fromFloat64, value);
  if (!isFloat(from)) return cat(typeName(to), "(", value, ")");
  if (to == DType::Bool) return cat("(bitcast<u32>(", value, ") << 1u) != 0u");
  return to == DType::Int32 ? callHelper(shader, "toInt32", toInt32, value)
                            : callHelper(shader, "toUInt32", toUInt32, value);
}

std::string operationExpression(ShaderWriter& shader, Opcode opcode, DType type,
                                const std::array<std::string, 3>& operands) {
  const auto& [a, b, c] = operands;
  const bool isBool = type == DType::Bool;
  const auto infix = [&](std::string_view sign) { return cat(a, " ", sign, " ", b); };
  const auto unlessByZero = [&](const std::string& value) {
    return cat("select(", value, ", ", typeName(type), "(0), ", b, " == 0)");
  };
  const auto shift = [&](std::string_view sign) {
    return cat(a, " ", sign, " (", toBits(type, b), " & 31u)");
  };
  switch (opcode) {
    case Opcode::Neg:
      // Some drivers negate by subtracting from 0, which loses the sign of a zero.
      if (isFloat(type)) return cat("bitcast<f32>(bitcast<u32>(", a, ") ^ 0x80000000u)");
      return cat("0 - ", a);
    case Opcode::Abs: return cat("abs(", a, ")");
    case Opcode::Sqrt: return cat("sqrt(", a, ")");
    case Opcode::Floor: return cat("floor(", a, ")");
    case Opcode::Ceil: return cat("ceil(", a, ")");
    case Opcode::Trunc: return cat("trunc(", a, ")");
    case Opcode::RoundEven: return cat("round(", a, ")");
    case Opcode::Not: return cat(isBool ? "!" : "~", a);
    case Opcode::Add: return infix(isBool ? "|" : "+");
    case Opcode::Sub: return infix("-");
    case Opcode::Mul: return infix(isBool ? "&" : "*");
    case Opcode::Div: return isFloat(type) ? infix("/") : unlessByZero(infix("/"));
    // Vulkan leaves the remainder of negative numbers undefined.
    case Opcode::Rem: return unlessByZero(cat(a, " - ", a, " / ", b, " * ", b));
    case Opcode::Min: return extreme(shader, true, type, a, b);
    case Opcode::Max: return extreme(shader, false, type, a, b);
    case Opcode::PseudoMin: return cat("select(", a, ", ", b, ", ", less(shader, type, b, a), ")");
    case Opcode::PseudoMax: return cat("select(", a, ", ", b, ", ", less(shader, type, a, b), ")");
    case Opcode::And: return infix("&");
    case Opcode::Or: return infix("|");
    case Opcode::Xor: return infix(isBool ? "!=" : "^");
    case Opcode::ShiftLeft: return shift("<<");
    case Opcode::ShiftRight: return shift(">>");
    case Opcode::Equal: return equal(shader, type, a, b);
    case Opcode::NotEqual: return cat("!", equal(shader, type, a, b));
    case Opcode::Less: return less(shader, type, a, b);
    case Opcode::LessEqual:
      return isFloat(type) ? floatComparison(shader, "isAtMost", "<=", a, b) : infix("<=");
    case Opcode::MulAdd:
      return isFloat(type) ? cat("fma(", a, ", ", b, ", ", c, ")") : cat(infix("*"), " + ", c);
    case Opcode::Select:
    case Opcode::SelectRare: return cat("select(", c, ", ", b, ", ", a, ")");
    default: failInvariant("an operation has a WGSL form");
  }
}

}  // namespace treejit::wgsl
