// Every rule here keeps NaN, infinities and -0 as they were.
#include <cmath>
#include <optional>
#include <utility>

#include "compile/draft.h"

namespace treejit {
namespace {

using kernel::Builder;
using kernel::Instruction;
using kernel::noValue;
using kernel::Opcode;
using kernel::ValueId;

std::optional<double> constantOf(const Builder& builder, ValueId value) {
  if (value == noValue || builder.at(value).opcode != Opcode::Constant) return std::nullopt;
  return kernel::numberOf(builder.typeOf(value), builder.at(value).immediate);
}

ValueId negated(const Builder& builder, ValueId value) {
  return builder.at(value).opcode == Opcode::Neg ? builder.at(value).operands[0] : noValue;
}

// IEEE minimum and maximum take eight instructions in WebAssembly, and their pseudo forms one.
// Against a constant they differ only in which zero wins.
ValueId boundByConstant(Builder& builder, Opcode opcode, ValueId value, ValueId bound,
                        double number) {
  const bool isMax = opcode == Opcode::Max;
  const bool winsTies = number == 0 && std::signbit(number) != isMax;
  if (std::isnan(number) || (winsTies && !isMax)) return noValue;
  if (!winsTies) return builder.apply(isMax ? Opcode::PseudoMax : Opcode::PseudoMin, value, bound);
  return builder.apply(Opcode::Select, builder.apply(Opcode::LessEqual, value, bound), bound,
                       value);
}

ValueId simplified(Builder& builder, const Instruction& instruction) {
  auto [first, second, third] = instruction.operands;
  const Opcode opcode = instruction.opcode;
  const bool commutes = opcode == Opcode::Add || opcode == Opcode::Mul || opcode == Opcode::Min ||
                        opcode == Opcode::Max;
  if (commutes && constantOf(builder, first)) std::swap(first, second);
  const std::optional<double> constant = constantOf(builder, second);
  const bool isReal = isFloat(instruction.type);

  switch (opcode) {
    case Opcode::Neg: return negated(builder, first);
    case Opcode::Add:
      if (constant == 0 && (!isReal || std::signbit(*constant))) return first;
      if (negated(builder, first) != noValue) std::swap(first, second);
      if (negated(builder, second) == noValue) return noValue;
      return builder.apply(Opcode::Sub, first, negated(builder, second));
    case Opcode::Sub:
      if (constant == 0 && !std::signbit(*constant)) return first;
      if (negated(builder, second) == noValue) return noValue;
      return builder.apply(Opcode::Add, first, negated(builder, second));
    case Opcode::Mul:
    case Opcode::Div:
      if (constant == 1) return first;
      if (constant == -1) return builder.apply(Opcode::Neg, first);
      // One spelling for both orders lets the builder share them.
      return opcode == Opcode::Mul && second < first ? builder.apply(opcode, second, first)
                                                     : noValue;
    case Opcode::Min:
    case Opcode::Max:
      return isReal && constant ? boundByConstant(builder, opcode, first, second, *constant)
                                : noValue;
    case Opcode::Select:
      if (const std::optional<double> condition = constantOf(builder, first)) {
        return *condition != 0 ? second : third;
      }
      return second == third ? second : noValue;
    default: return noValue;
  }
}

}  // namespace

void simplifyBody(kernel::Kernel& kernel) {
  kernel = rewriteBody(kernel, [](Builder& builder, const Instruction& instruction) {
    const ValueId simpler = simplified(builder, instruction);
    return simpler != noValue ? simpler : builder.add(instruction);
  });
}

}  // namespace treejit
