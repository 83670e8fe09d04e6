#include <algorithm>
#include <utility>

#include "compile/draft.h"

namespace treejit {
namespace {

using kernel::Builder;
using kernel::Instruction;
using kernel::Kernel;
using kernel::noValue;
using kernel::Opcode;
using kernel::ValueId;

// Shorter than one vector of float32.
constexpr int64_t maxShortExtent = 3;
// Up to these lengths, a whole row in straight code beats a loop and a sum across lanes.
constexpr int64_t maxContiguousRow = 8;
constexpr int64_t maxStridedRow = 16;
constexpr int64_t maxUnrolledBody = 4000;

bool isShort(const Kernel& kernel, const Dim& extent, int64_t limit) {
  return extent.isConstant() && extent.constant() >= 1 && extent.constant() <= limit &&
         extent.constant() * std::ssize(kernel.body) <= maxUnrolledBody;
}

class Unroller {
 public:
  Unroller(const Kernel& kernel, int axis)
      : kernel_(kernel),
        axis_(axis),
        copies_(kernel.extents[axis].constant(), std::vector<ValueId>(kernel.body.size())) {}

  Kernel run() && {
    result_.kind = kernel_.kind;
    result_.extents = kernel_.extents;
    result_.buffers = kernel_.buffers;
    const bool isReduceAxis = axis_ >= kernel_.parallelCount;
    for (size_t value = 0; value < kernel_.body.size(); ++value) {
      const Instruction& instruction = kernel_.body[value];
      const bool combines = isReduceAxis && instruction.opcode == Opcode::Reduce;
      // Copies that do not depend on the axis are equal, and the builder shares them.
      for (size_t copy = 0; copy < copies_.size(); ++copy) {
        copies_[copy][value] = combines ? combine(instruction) : copyOf(instruction, copy);
      }
    }
    for (const kernel::Store& store : kernel_.stores) {
      const size_t count = isReduceAxis && !store.inRow ? 1 : copies_.size();
      for (size_t copy = 0; copy < count; ++copy) {
        result_.stores.push_back(
            {accessAt(store.access, copy), copies_[copy][store.value], noValue, store.inRow});
      }
    }

    std::vector<int> axes;
    for (int axis = 0; axis < kernel_.axisCount(); ++axis) {
      if (axis != axis_) axes.push_back(axis);
    }
    const int parallelCount = kernel_.parallelCount - (isReduceAxis ? 0 : 1);
    if (parallelCount == 0) axes.insert(axes.begin(), -1);
    selectAxes(result_, axes, std::max(parallelCount, 1));
    return std::move(result_);
  }

 private:
  int accessAt(uint64_t number, size_t copy) {
    kernel::Access access = kernel_.accesses[number];
    access.offset =
        access.offset + std::exchange(access.strides[axis_], 0) * static_cast<int64_t>(copy);
    return builder_.access(access);
  }

  ValueId copyOf(Instruction instruction, size_t copy) {
    if (instruction.opcode == Opcode::Index && std::cmp_equal(instruction.immediate, axis_)) {
      return builder_.bits(DType::Int32, copy);
    }
    if (instruction.opcode == Opcode::Load) {
      instruction.immediate = accessAt(instruction.immediate, copy);
    }
    for (ValueId& operand : instruction.operands) {
      if (operand != noValue) operand = copies_[copy][operand];
    }
    return builder_.add(instruction);
  }

  ValueId combine(Instruction reduce) {
    const auto combiner = static_cast<Opcode>(reduce.immediate);
    // An exact minimum of floats takes fewer instructions than a maximum.
    const bool negates = combiner == Opcode::Max && isFloat(reduce.type);
    const auto flipped = [&](ValueId value) {
      if (!negates) return value;
      const Instruction& source = builder_.at(value);
      return source.opcode == Opcode::Neg ? source.operands[0] : builder_.apply(Opcode::Neg, value);
    };
    ValueId total = flipped(copies_[0][reduce.operands[0]]);
    for (size_t copy = 1; copy < copies_.size(); ++copy) {
      total = builder_.apply(negates ? Opcode::Min : combiner, total,
                             flipped(copies_[copy][reduce.operands[0]]));
    }
    total = flipped(total);
    if (kernel_.axisCount() - kernel_.parallelCount > 1) {
      reduce.operands[0] = total;
      return builder_.add(reduce);
    }
    // A sum starts from +0, so a row of -0 gives +0 at every length.
    return combiner == Opcode::Add ? builder_.apply(combiner, total, builder_.bits(reduce.type, 0))
                                   : total;
  }

  const Kernel& kernel_;
  int axis_;
  std::vector<std::vector<ValueId>> copies_;
  Kernel result_;
  Builder builder_{result_};
};

}  // namespace

void unrollShortAxes(Kernel& kernel) {
  if (kernel.kind != kernel::Kind::Loop) return;
  chooseVectorAxis(kernel);
  const bool isRowContiguous = kernel.vectorAxis >= kernel.parallelCount;
  const Dim rowLength = elementCount(std::span(kernel.extents).subspan(kernel.parallelCount));
  const bool hasManyRows = kernel.extents[0] != 1;
  if (hasManyRows &&
      isShort(kernel, rowLength, isRowContiguous ? maxContiguousRow : maxStridedRow)) {
    while (kernel.reduceAxes() != 0) kernel = Unroller(kernel, kernel.axisCount() - 1).run();
    mergeAxes(kernel);
    chooseVectorAxis(kernel);
  }
  while (kernel.axisCount() > 1 && kernel.extents[kernel.vectorAxis] != 1 &&
         isShort(kernel, kernel.extents[kernel.vectorAxis], maxShortExtent)) {
    kernel = Unroller(kernel, kernel.vectorAxis).run();
    mergeAxes(kernel);
    chooseVectorAxis(kernel);
  }
}

}  // namespace treejit
