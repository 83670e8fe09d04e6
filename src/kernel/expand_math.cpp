#include "kernel/expand_math.h"

#include <algorithm>

#include "kernel/builder.h"
#include "math/evaluate.h"

namespace treejit::kernel {
namespace {

struct Expansion {
  Builder* builder = nullptr;
  DType type = DType::Float32;
  Rounding rounding = Rounding::Exact;
};

// With this here, a value in a formula is a bare number, which keeps the wasm core small.
thread_local Expansion current;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

// The arithmetic policy that appends instructions. One instantiation serves both widths.
struct Emit {
  using Float = ValueId;
  using Word = ValueId;
  using Bool = ValueId;

  static bool isDouble() { return current.type == DType::Float64; }
  static bool mayReassociate() { return current.rounding == Rounding::Loose; }
  static bool lacksFusing() { return current.rounding == Rounding::Unfused; }
  static DType wordType() { return isDouble() ? DType::UInt64 : DType::UInt32; }
  static ValueId apply(Opcode opcode, ValueId a, ValueId b = noValue, ValueId c = noValue) {
    return current.builder->apply(opcode, a, b, c);
  }

  static Float constant(double value) { return current.builder->constant(current.type, value); }
  static Word word(uint64_t pattern) {
    return current.builder->bits(wordType(), isDouble() ? pattern : static_cast<uint32_t>(pattern));
  }
  static Word toBits(Float a) { return recast(a, wordType()); }
  static Float fromBits(Word a) { return recast(a, current.type); }
  static ValueId recast(ValueId value, DType type) {
    const Instruction& source = current.builder->at(value);
    if (source.opcode == Opcode::Constant) return current.builder->bits(type, source.immediate);
    return current.builder->bitcast(source.opcode == Opcode::Bitcast ? source.operands[0] : value,
                                    type);
  }

  static Float add(Float a, Float b) { return apply(Opcode::Add, a, b); }
  static Float sub(Float a, Float b) { return apply(Opcode::Sub, a, b); }
  static Float mul(Float a, Float b) { return apply(Opcode::Mul, a, b); }
  static Float div(Float a, Float b) { return apply(Opcode::Div, a, b); }
  static Float neg(Float a) { return apply(Opcode::Neg, a); }
  static Float abs(Float a) { return apply(Opcode::Abs, a); }
  static Float sqrt(Float a) { return apply(Opcode::Sqrt, a); }
  static Float floor(Float a) { return apply(Opcode::Floor, a); }
  static Float trunc(Float a) { return apply(Opcode::Trunc, a); }
  static Float roundEven(Float a) { return apply(Opcode::RoundEven, a); }
  static Float mulAdd(Float a, Float b, Float c) { return apply(Opcode::MulAdd, a, b, c); }
  static Float pseudoMin(Float a, Float b) { return apply(Opcode::PseudoMin, a, b); }
  static Float pseudoMax(Float a, Float b) { return apply(Opcode::PseudoMax, a, b); }

  static Bool equal(Float a, Float b) { return apply(Opcode::Equal, a, b); }
  static Bool notEqual(Float a, Float b) { return apply(Opcode::NotEqual, a, b); }
  static Bool less(Float a, Float b) { return apply(Opcode::Less, a, b); }
  static Bool lessEqual(Float a, Float b) { return apply(Opcode::LessEqual, a, b); }
  static Bool both(Bool a, Bool b) { return apply(Opcode::And, a, b); }
  static Bool either(Bool a, Bool b) { return apply(Opcode::Or, a, b); }
  static Bool invert(Bool a) { return apply(Opcode::Not, a); }

  static Word wordAdd(Word a, Word b) { return apply(Opcode::Add, a, b); }
  static Word wordSub(Word a, Word b) { return apply(Opcode::Sub, a, b); }
  static Word wordAnd(Word a, Word b) { return apply(Opcode::And, a, b); }
  static Word wordOr(Word a, Word b) { return apply(Opcode::Or, a, b); }
  static Word wordXor(Word a, Word b) { return apply(Opcode::Xor, a, b); }
  static Word shiftLeft(Word a, int count) { return apply(Opcode::ShiftLeft, a, word(count)); }
  static Word shiftRight(Word a, int count) { return apply(Opcode::ShiftRight, a, word(count)); }

  static Float select(Bool mask, Float yes, Float no) {
    return apply(Opcode::Select, mask, yes, no);
  }
  template <class Slow>
  static Float selectRare(Bool mask, Slow slow, Float fast) {
    return apply(Opcode::SelectRare, mask, slow(), fast);
  }
};

bool isMath(const Instruction& instruction) { return instruction.opcode == Opcode::Math; }

}  // namespace

ValueId appendMath(Builder& builder, const Instruction& instruction, Rounding rounding) {
  using Real = math::Real<Emit>;
  current = {&builder, instruction.type, rounding};
  const Real result =
      math::evaluate(static_cast<math::Function>(instruction.immediate),
                     Real::of(instruction.operands[0]), Real::of(instruction.operands[1]));
  current = {};
  return result.value();
}

Kernel expandMath(const Kernel& kernel, Rounding rounding) {
  if (std::ranges::none_of(kernel.body, isMath)) return kernel;
  return rewriteBody(kernel, [rounding](Builder& builder, const Instruction& instruction) {
    return isMath(instruction) ? appendMath(builder, instruction, rounding)
                               : builder.add(instruction);
  });
}

}  // namespace treejit::kernel
