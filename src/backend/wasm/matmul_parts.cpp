#include "backend/wasm/matmul_parts.h"

#include <algorithm>

#include "backend/wasm/blocks.h"
#include "backend/wasm/matmul_layout.h"
#include "kernel/contraction.h"

namespace treejit::wasm {
namespace {

using kernel::Kernel;

// Up to this many multiplications for each matrix, setting up tiles costs more than it saves.
constexpr int64_t smallProduct = 1024;

}  // namespace

std::optional<Kernel> matmulAsLoop(const Kernel& matmul) {
  const int column = matmul.parallelCount - 1;
  const int inner = matmul.axisCount() - 1;
  int64_t work = 1;
  for (int axis = column - 1; axis <= inner; ++axis) {
    const Dim& extent = matmul.extents[axis];
    work = std::min(work * (extent.isConstant() ? extent.constant() : INT32_MAX), smallProduct + 1);
  }
  const kernel::Access& right = matmul.accesses[factorOf(matmul, 1)];
  const Dim& columns = matmul.extents[column];
  const bool hasOneColumn = columns == 1;
  const bool hasLongRows =
      right.strides[column] == 1 && (!columns.isConstant() || columns.constant() > shortRow);
  const bool isThin = hasOneColumn || (matmul.extents[column - 1] == 1 && !hasLongRows);
  if (!isThin && work > smallProduct) return std::nullopt;

  Kernel loop = asSumOfProducts(matmul);
  loop.vectorAxis = hasOneColumn || right.strides[inner] == 1 ? inner : column;
  return loop;
}

Kernel epilogueOf(const Kernel& matmul) {
  const int sums = factorOf(matmul, 0);
  return blockKernel(matmul, matmul.parallelCount - 2, blockColumns, {&sums, 1});
}

}  // namespace treejit::wasm
