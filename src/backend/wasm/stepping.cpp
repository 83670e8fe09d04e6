#include "backend/wasm/stepping.h"

#include <algorithm>

#include "backend/wasm/vector.h"

namespace treejit::wasm {
namespace {

// A step works on several registers of each value at once, so that the processor has independent
// chains to overlap. Large bodies overlap by themselves, and their copies are slow to compile.
int registersPerValue(int operations) {
  if (operations <= 100) return 4;
  return operations <= 600 ? 2 : 1;
}

constexpr int mostOperationsWithMiddle = 100;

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
  for (const kernel::ValueId value : content.values) {
    if ((schedule.values[value].axes >> kernel.vectorAxis & 1U) != 0) note(value);
  }
  for (const kernel::ValueId value : content.reductions) note(value);
  for (const int store : content.stores) note(kernel.stores[store].value);

  const int narrow = hasWide ? 2 : 4;
  int wide = narrow * registersPerValue(operations);
  const Dim& extent = kernel.extents[kernel.vectorAxis];
  while (wide > narrow && extent.isConstant() && extent.constant() <= wide / 2) wide /= 2;
  return {narrow, wide, wide > narrow && operations <= mostOperationsWithMiddle};
}

}  // namespace treejit::wasm
