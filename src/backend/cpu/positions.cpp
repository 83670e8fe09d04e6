#include "backend/cpu/positions.h"

#include "base/checked.h"

namespace treejit::cpu {

int64_t Box::count(int first, int last) const {
  for (int axis = first; axis < last; ++axis) {
    if (end[axis] <= begin[axis]) return 0;
  }
  int64_t product = 1;
  for (int axis = first; axis < last; ++axis) {
    product = checkedMultiply(product, end[axis] - begin[axis]);
  }
  return product;
}

int64_t sizeOf(const Dim& dim, const kernel::Word* parameters) {
  return dim.isConstant() ? dim.constant() : parameters[dim.asSymbol().value_or(0)];
}

Box wholeBox(const kernel::Kernel& kernel, const kernel::Word* parameters) {
  Box box;
  for (int axis = 0; axis < kernel.axisCount(); ++axis) {
    box.end[axis] = static_cast<int32_t>(sizeOf(kernel.extents[axis], parameters));
  }
  return box;
}

}  // namespace treejit::cpu
