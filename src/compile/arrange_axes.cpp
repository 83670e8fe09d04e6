// The passes that reorder, merge and choose among a kernel's axes.
#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

#include "compile/draft.h"
#include "kernel/contraction.h"

namespace treejit {
namespace {

using kernel::Access;
using kernel::Instruction;
using kernel::Kernel;
using kernel::Opcode;

bool canMerge(const Kernel& kernel, int outer, int inner) {
  const Dim merged = kernel.extents[outer] * kernel.extents[inner];
  if (merged.constant() > std::numeric_limits<int32_t>::max()) return false;
  const auto stepsAsOne = [&](const Access& access) {
    return access.strides[outer] == access.strides[inner] * kernel.extents[inner];
  };
  const auto readsPosition = [&](const Instruction& instruction) {
    const auto axis = static_cast<int>(instruction.immediate);
    return instruction.opcode == Opcode::Index && (axis == outer || axis == inner);
  };
  return std::ranges::all_of(kernel.accesses, stepsAsOne) &&
         std::ranges::none_of(kernel.body, readsPosition);
}

// The last parallel axis but `except` along which the access stands still, or -1.
int lastStillAxis(const Kernel& kernel, const Access& access, int except = -1) {
  for (int axis = kernel.parallelCount; axis-- > 0;) {
    if (axis != except && kernel.extents[axis] != 1 && access.strides[axis] == 0) return axis;
  }
  return -1;
}

bool mayBeLonger(const Kernel& kernel, int axis, int other) {
  const Dim excess = kernel.extents[axis] - kernel.extents[other];
  return !excess.isConstant() || excess.constant() > 0;
}

void contractAsReduction(Kernel& kernel) { kernel = asSumOfProducts(kernel); }

}  // namespace

void selectAxes(Kernel& kernel, std::span<const int> axes, int parallelCount) {
  const auto select = [&](std::vector<Dim>& dims, int64_t added) {
    std::vector<Dim> selected;
    selected.reserve(axes.size());
    for (const int axis : axes) selected.push_back(axis < 0 ? Dim(added) : dims[axis]);
    dims = std::move(selected);
  };
  select(kernel.extents, 1);
  for (Access& access : kernel.accesses) select(access.strides, 0);
  for (Instruction& instruction : kernel.body) {
    if (instruction.opcode != Opcode::Index) continue;
    instruction.immediate =
        std::ranges::find(axes, static_cast<int>(instruction.immediate)) - axes.begin();
  }
  kernel.parallelCount = parallelCount;
  if (kernel.reduceAxes() != 0) return;
  for (kernel::Store& store : kernel.stores) store.inRow = false;
}

void mergeAxes(Kernel& kernel) {
  std::vector<int> kept;
  int parallelCount = 0;
  for (int axis = 0; axis < kernel.axisCount(); ++axis) {
    const int next = axis + 1;
    if (next != kernel.parallelCount && next != kernel.axisCount() &&
        canMerge(kernel, axis, next)) {
      kernel.extents[next] = kernel.extents[axis] * kernel.extents[next];
      continue;
    }
    kept.push_back(axis);
    if (axis < kernel.parallelCount) ++parallelCount;
  }
  selectAxes(kernel, kept, parallelCount);
}

void arrangeMatmul(Kernel& kernel) {
  if (kernel.kind != kernel::Kind::Matmul) return;
  const auto contract = std::ranges::find(kernel.body, Opcode::Contract, &Instruction::opcode);
  if (contract == kernel.body.end()) return contractAsReduction(kernel);
  const auto factor = [&](size_t side) -> const Access& {
    return kernel.accesses[kernel.body[contract->operands[side]].immediate];
  };
  // The column should be the axis that is innermost in the result, whichever factor has it.
  if (lastStillAxis(kernel, factor(1)) > lastStillAxis(kernel, factor(0))) {
    std::swap(contract->operands[0], contract->operands[1]);
  }
  const int column = lastStillAxis(kernel, factor(0));
  const int row = lastStillAxis(kernel, factor(1), column);
  // With one row, packing a strided factor would cost more than the product.
  if (kernel.reduceAxes() == 0 || column < 0 || (row < 0 && factor(1).strides[column] != 1)) {
    return contractAsReduction(kernel);
  }

  // Axes that change the second factor go outermost, so that it is packed as seldom as possible.
  std::vector<int> axes;
  for (const bool moves : {true, false}) {
    for (int axis = 0; axis < kernel.parallelCount; ++axis) {
      if (axis != row && axis != column && (factor(1).strides[axis] != 0) == moves) {
        axes.push_back(axis);
      }
    }
  }
  axes.push_back(row);
  axes.push_back(column);
  const auto parallelCount = static_cast<int>(axes.size());
  for (int axis = kernel.parallelCount; axis < kernel.axisCount(); ++axis) axes.push_back(axis);
  selectAxes(kernel, axes, parallelCount);
}

void arrangeScatter(Kernel& kernel) {
  if (kernel.kind != kernel::Kind::Scatter) return;
  if (!std::ranges::all_of(kernel.stores, &kernel::Store::accumulates)) return;
  const std::vector<Dim>& strides = kernel.accesses[kernel.stores[0].access].strides;
  const int last = kernel.axisCount() - 1;
  const auto along = static_cast<int>(std::ranges::find(strides, Dim(1)) - strides.begin());
  if (along >= last || strides[last] != 1 || !mayBeLonger(kernel, along, last)) return;
  std::vector<int> axes(kernel.extents.size());
  std::iota(axes.begin(), axes.end(), 0);
  std::swap(axes[along], axes[last]);
  selectAxes(kernel, axes, kernel.parallelCount);
}

void chooseVectorAxis(Kernel& kernel) {
  const int column = kernel.parallelCount - 1;
  const int last = kernel.axisCount() - 1;
  kernel.vectorAxis = column;
  if (kernel.kind != kernel::Kind::Loop || column == last) return;
  // Only the accesses inside the row matter, and the strided ones go lane by lane.
  int votesForColumn = 0;
  bool slides = false;
  for (const Access& access : kernel.accesses) {
    const auto isStill = [](const Dim& stride) { return stride == 0; };
    if (std::ranges::all_of(std::span(access.strides).subspan(column + 1), isStill)) continue;
    const auto isStrided = [&](int axis) {
      return access.strides[axis] != 0 && access.strides[axis] != 1;
    };
    votesForColumn += static_cast<int>(isStrided(last)) - static_cast<int>(isStrided(column));
    slides = slides || (access.strides[last] == 1 && access.strides[column] == 1);
  }
  // A window that slides along a longer axis needs no sum across lanes there.
  if (slides && mayBeLonger(kernel, column, last)) ++votesForColumn;
  if (votesForColumn <= 0 || kernel.extents[column] == 1) kernel.vectorAxis = last;
}

}  // namespace treejit
