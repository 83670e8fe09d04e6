#include "backend/wasm/stepping.h"

#include <algorithm>

#include "backend/wasm/accumulator.h"
#include "backend/wasm/vector.h"

namespace treejit::wasm {
namespace {

// A step works on several registers of each value at once, so that the processor has independent
// chains to overlap. That outweighs the spills, but copies of a huge body are slow to compile.
int registersPerValue(int operations, int loadCount, int stridedCount, bool walksColumns) {
  // Each visit to a row should take more than one cache line from it.
  if (walksColumns && operations <= 4) return 8;
  // Interleaved operands are independent already, and crowd the registers.
  if (stridedCount >= 4 && operations <= 8 * stridedCount) return 2;
  // So do the many operands of a window, when little is done with each.
  if (loadCount >= 4 && operations <= 5 * loadCount) return 2;
  if (operations <= 600) return 4;
  return operations <= 1500 ? 2 : 1;
}

constexpr int mostOperationsWithMiddle = 100;

// How many terms a float sum takes in one chain before it is carried over to its total.
constexpr int float32ChainLength = 32;
constexpr int float64ChainLength = 256;

}  // namespace

Stepping chooseStepping(const kernel::Kernel& kernel, const kernel::Schedule& schedule,
                        const LoopContent& content) {
  // Lanes keep their order within a store, but not from one store to the next.
  if (kernel.kind == kernel::Kind::Scatter && kernel.stores.size() > 1 &&
      !std::ranges::all_of(kernel.stores, &kernel::Store::accumulates)) {
    return {};
  }
  int operations = 0;
  bool hasWide = false;
  const auto note = [&](kernel::ValueId value) {
    ++operations;
    hasWide = hasWide || isWide(kernel.body[value].type);
  };
  int loadCount = 0;
  int stridedCount = 0;
  const auto noteAccess = [&](size_t access) {
    const Dim& stride = kernel.accesses[access].strides[kernel.vectorAxis];
    if (stride != 0 && stride != 1) ++stridedCount;
  };
  for (const kernel::ValueId value : content.values) {
    if ((schedule.values[value].axes >> kernel.vectorAxis & 1U) == 0) continue;
    note(value);
    if (kernel.body[value].opcode != kernel::Opcode::Load) continue;
    ++loadCount;
    noteAccess(kernel.body[value].immediate);
  }
  for (const kernel::ValueId value : content.reductions) {
    note(value);
    const auto combiner = static_cast<kernel::Opcode>(kernel.body[value].immediate);
    if (combiner == kernel::Opcode::Min || combiner == kernel::Opcode::Max) operations += 3;
  }
  for (const int store : content.stores) {
    note(kernel.stores[store].value);
    noteAccess(kernel.stores[store].access);
  }

  const int narrow = hasWide ? 2 : 4;
  const bool walksColumns = kernel.reduceAxes() != 0 && kernel.vectorAxis < kernel.parallelCount;
  int wide = narrow * registersPerValue(operations, loadCount, stridedCount, walksColumns);
  const Dim& extent = kernel.extents[kernel.vectorAxis];
  while (wide > narrow && extent.isConstant() && extent.constant() <= wide / 2) wide /= 2;
  return {narrow, wide, wide > narrow && operations <= mostOperationsWithMiddle};
}

// Cuts the innermost axis at which a sum's chain would grow too long.
Blocking chooseBlocking(const kernel::Kernel& kernel, const kernel::Stage& stage,
                        Stepping stepping) {
  int64_t steps = 0;
  for (const kernel::ValueId reduction : stage.reductions) {
    const kernel::Instruction& reduce = kernel.body[reduction];
    if (!isFloatSum(reduce) || steps == float32ChainLength) continue;
    steps = isWide(reduce.type) ? float64ChainLength : float32ChainLength;
  }
  for (int axis = kernel.axisCount(); steps > 0 && axis-- > kernel.parallelCount;) {
    const int lanes = axis == kernel.vectorAxis ? stepping.wide : 1;
    const Dim& extent = kernel.extents[axis];
    if (!extent.isConstant() || extent.constant() > steps * lanes) return {axis, steps * lanes};
    steps /= std::max<int64_t>((extent.constant() + lanes - 1) / lanes, 1);
  }
  return {};
}

}  // namespace treejit::wasm
