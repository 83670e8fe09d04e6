// The meaning of each opcode, as plainly as it can be put.
#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <stdexcept>

#include "support/exact_math.h"
#include "support/kernel_oracle.h"

namespace treejit::test {
namespace {

using kernel::Opcode;
using enum kernel::Opcode;
using Wide = __int128;

int bitCount(DType type) { return type == DType::Bool ? 1 : 8 * byteSize(type); }

uint64_t wrap(DType type, Wide value) {
  return static_cast<uint64_t>(value & ((Wide{1} << bitCount(type)) - 1));
}

Wide integerOf(DType type, uint64_t bits) {
  const Wide range = Wide{1} << bitCount(type);
  return isSigned(type) && bits >= range / 2 ? bits - range : bits;
}

// Holds every value of every type exactly.
long double exactOf(DType type, uint64_t bits) {
  return isFloat(type) ? kernel::numberOf(type, bits)
                       : static_cast<long double>(integerOf(type, bits));
}

uint64_t convert(long double value, DType from, DType to) {
  if (to == DType::Bool) return value != 0 ? 1 : 0;
  if (to == DType::Float32) return std::bit_cast<uint32_t>(static_cast<float>(value));
  if (to == DType::Float64) return std::bit_cast<uint64_t>(static_cast<double>(value));
  if (isFloat(from)) {
    const long double bound = std::ldexp(1.0L, bitCount(to) - (isSigned(to) ? 1 : 0));
    value = std::isnan(value) ? 0 : std::clamp(value, isSigned(to) ? -bound : 0, bound - 1);
  }
  return wrap(to, static_cast<Wide>(value));
}

double onFloats(Opcode opcode, double a, double b, double c) {
  switch (opcode) {
    case Neg: return -a;
    case Abs: return std::abs(a);
    case Sqrt: return std::sqrt(a);
    case Floor: return std::floor(a);
    case Ceil: return std::ceil(a);
    case Trunc: return std::trunc(a);
    case RoundEven: return std::nearbyint(a);
    case Add: return a + b;
    case Sub: return a - b;
    case Mul: return a * b;
    case Div: return a / b;
    case Min: return std::isnan(a) || a < b || (a == b && std::signbit(a)) ? a : b;
    case Max: return std::isnan(a) || a > b || (a == b && !std::signbit(a)) ? a : b;
    case PseudoMin: return b < a ? b : a;
    case PseudoMax: return a < b ? b : a;
    case MulAdd: return (a * b) + c;
    default: throw std::logic_error("not an opcode for floats");
  }
}

Wide onIntegers(Opcode opcode, Wide a, Wide b, int bits) {
  const auto count = static_cast<int>(b & (bits - 1));
  switch (opcode) {
    case Neg: return -a;
    case Abs: return a < 0 ? -a : a;
    case Not: return ~a;
    case Add: return a + b;
    case Sub: return a - b;
    case Mul: return static_cast<uint64_t>(a) * static_cast<uint64_t>(b);
    case Div: return b == 0 ? 0 : a / b;
    case Rem: return b == 0 ? 0 : a % b;
    case Min:
    case PseudoMin: return std::min(a, b);
    case Max:
    case PseudoMax: return std::max(a, b);
    case And: return a & b;
    case Or: return a | b;
    case Xor: return a ^ b;
    case ShiftLeft: return static_cast<uint64_t>(a) << count;
    case ShiftRight: return a >> count;
    default: throw std::logic_error("not an opcode for integers");
  }
}

}  // namespace

uint64_t evaluateOpcode(const kernel::Instruction& instruction, DType from, uint64_t a, uint64_t b,
                        uint64_t c) {
  const DType type = instruction.type;
  const long double x = exactOf(from, a);
  const long double y = exactOf(from, b);
  switch (instruction.opcode) {
    case Convert: return convert(x, from, type);
    case Bitcast: return a;
    case Equal: return x == y ? 1 : 0;
    case NotEqual: return x != y ? 1 : 0;
    case Less: return x < y ? 1 : 0;
    case LessEqual: return x <= y ? 1 : 0;
    case Select:
    case SelectRare: return a != 0 ? b : c;
    case Math:
      return convert(exactMath(static_cast<math::Function>(instruction.immediate), x, y), type,
                     type);
    default: break;
  }
  if (!isFloat(type)) {
    return wrap(type, onIntegers(instruction.opcode, integerOf(type, a), integerOf(type, b),
                                 bitCount(type)));
  }
  // Rounding twice, to float64 and then float32, is harmless for these operations.
  return kernel::bitsOf(type, onFloats(instruction.opcode, static_cast<double>(x),
                                       static_cast<double>(y), kernel::numberOf(type, c)));
}

}  // namespace treejit::test
