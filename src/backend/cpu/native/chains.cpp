#include "backend/cpu/chains.h"

#include "backend/cpu/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/native/chains.cpp"
#include <hwy/foreach_target.h>

#include "backend/cpu/vectors_inl.h"

HWY_BEFORE_NAMESPACE();
namespace treejit::cpu::HWY_NAMESPACE {
namespace {

// The result of the first step is operand `side` of the second.
template <Opcode first, Opcode second, int side>
struct Chained {
  template <class V>
  static HWY_INLINE V of(V a, V b, V c) {
    const V inner = Compute<first>::of(a, b, c);
    return side == 0 ? Compute<second>::of(inner, c, c) : Compute<second>::of(c, inner, c);
  }
};

template <class T, Opcode first>
Operation chainAfter(Opcode second, int side) {
  using enum Opcode;
  switch (second) {
    case Add: return mapBlock<T, Chained<first, Add, 0>>;
    case Mul: return mapBlock<T, Chained<first, Mul, 0>>;
    case Sub:
      return side == 0 ? mapBlock<T, Chained<first, Sub, 0>> : mapBlock<T, Chained<first, Sub, 1>>;
    case Div:
      return side == 0 ? mapBlock<T, Chained<first, Div, 0>> : mapBlock<T, Chained<first, Div, 1>>;
    default: return nullptr;
  }
}

template <class T>
Operation chainIn([[maybe_unused]] Opcode first, [[maybe_unused]] Opcode second,
                  [[maybe_unused]] int side) {
  // Processors that old are too few to pay for with build time.
  if constexpr (HWY_TARGET == HWY_SSE2) {
    return nullptr;
  } else {
    using enum Opcode;
    switch (first) {
      case Add: return chainAfter<T, Add>(second, side);
      case Sub: return chainAfter<T, Sub>(second, side);
      case Mul: return chainAfter<T, Mul>(second, side);
      case Div: return chainAfter<T, Div>(second, side);
      case Neg: return chainAfter<T, Neg>(second, side);
      default: return nullptr;
    }
  }
}

}  // namespace

Operation chainFor(Opcode first, Opcode second, int side, DType type) {
  if (type == DType::Float32) return chainIn<float>(first, second, side);
  return type == DType::Float64 ? chainIn<double>(first, second, side) : nullptr;
}

}  // namespace treejit::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace treejit::cpu {
namespace {

using kernel::noValue;
using kernel::ValueId;

std::vector<int> countUses(const kernel::Kernel& kernel) {
  std::vector<int> uses(kernel.body.size());
  for (const kernel::Instruction& instruction : kernel.body) {
    for (const ValueId operand : instruction.operands) {
      if (operand != noValue) ++uses[operand];
    }
  }
  for (const kernel::Store& store : kernel.stores) ++uses[store.value];
  return uses;
}

// Whether the two are computed in the same lists of steps, and for the same lanes.
bool goTogether(const kernel::Placement& first, const kernel::Placement& second) {
  return first.axes == second.axes && first.stage == second.stage && !first.kept && !first.rare;
}

}  // namespace

HWY_EXPORT(chainFor);

std::vector<Chain> findChains(const kernel::Kernel& kernel, const kernel::Schedule& schedule) {
  const std::vector<int> uses = countUses(kernel);
  std::vector<Chain> chains(kernel.body.size());
  for (ValueId value = 0; value < std::ssize(chains); ++value) {
    const kernel::Instruction& second = kernel.body[value];
    for (int side = 0; side < 2 && chains[value].operation == nullptr; ++side) {
      const ValueId inner = second.operands[side];
      if (inner == noValue || uses[inner] != 1 || chains[inner].operation != nullptr ||
          !goTogether(schedule.values[inner], schedule.values[value])) {
        continue;
      }
      const kernel::Instruction& first = kernel.body[inner];
      chains[value] = {
          HWY_DYNAMIC_DISPATCH(chainFor)(first.opcode, second.opcode, side, second.type),
          {first.operands[0], first.operands[1], second.operands[1 - side]}};
      chains[inner].isAbsorbed = chains[value].operation != nullptr;
    }
  }
  return chains;
}

}  // namespace treejit::cpu
#endif
