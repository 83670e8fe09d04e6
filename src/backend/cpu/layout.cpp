#include "backend/cpu/layout.h"

#include <algorithm>
#include <cstdint>
#include <limits>

#include "backend/cpu/positions.h"
#include "base/checked.h"

namespace treejit::cpu {
namespace {

// What a program's blocks may take of the first-level cache.
constexpr int cacheBytes = 28 * 1024;
// Wide vectors get through a shorter block so soon that dispatch costs more than the cache misses.
constexpr int fewestGroups = groupLanes > 8 ? 16 : 8;
// Below this, stepping through the program costs more than gathering from a longer axis.
constexpr int shortestLaneAxis = 24;

int chooseLaneAxis(const kernel::Kernel& kernel, const Box& box) {
  if (kernel.kind == kernel::Kind::Recurrence) return 0;
  const bool hasOrder = kernel.kind == kernel::Kind::Scatter &&
                        !std::ranges::all_of(kernel.stores, &kernel::Store::accumulates);
  if (hasOrder) return kernel.axisCount() - 1;
  // The pieces of a split differ in length, so they cannot share a block.
  const int first = kernel.splitTotal ? 1 : 0;
  int best = std::max(kernel.vectorAxis, first);
  if (box.end[best] >= shortestLaneAxis) return best;
  for (int axis = kernel.axisCount(); axis-- > first;) {
    if (box.end[axis] > 2 * int64_t{box.end[best]}) best = axis;
  }
  return best;
}

// A block makes all of one store before the next, which two stores to one buffer could tell.
bool storesMayCollide(const kernel::Kernel& kernel) {
  if (kernel.kind != kernel::Kind::Scatter) return false;
  for (size_t later = 1; later < kernel.stores.size(); ++later) {
    for (size_t earlier = 0; earlier < later; ++earlier) {
      if (kernel.accesses[kernel.stores[earlier].access].buffer ==
          kernel.accesses[kernel.stores[later].access].buffer) {
        return true;
      }
    }
  }
  return false;
}

}  // namespace

Layout layoutOf(const BlockProgram& program, const kernel::Word* parameters) {
  const kernel::Kernel& kernel = program.kernel;
  const Box box = wholeBox(kernel, parameters);
  Layout layout{.laneAxis = chooseLaneAxis(kernel, box)};
  const int groupBytes = groupLanes * program.widest;
  int groups = maxBlockGroups;
  while (groups > fewestGroups && groups * groupBytes > cacheBytes / program.blockCount)
    groups /= 2;
  layout.blockLanes = std::clamp(box.end[layout.laneAxis], 1, groups * groupLanes);
  if (storesMayCollide(kernel)) layout.blockLanes = 1;

  int64_t keptLanes = 0;
  if (program.keptCount > 0 && box.count(0, kernel.parallelCount) > 0) {
    keptLanes = box.count(kernel.parallelCount, kernel.axisCount());
    if (layout.laneAxis < kernel.parallelCount) {
      // Each lane keeps a row of its own, so long rows take fewer lanes.
      const int64_t fitting = std::max<int64_t>((1 << 20) / (keptLanes + 1), 16);
      layout.blockLanes = static_cast<int>(std::min<int64_t>(layout.blockLanes, fitting));
      keptLanes = checkedMultiply(keptLanes, layout.blockLanes);
    }
  }

  int64_t total = 0;
  const auto aligned = [](int64_t bytes) { return roundUp(bytes, scratchAlignment); };
  const auto reserve = [&](int64_t count, int64_t bytes) {
    const int64_t start = total;
    total = aligned(checkedAdd(total, checkedMultiply(count, bytes)));
    return static_cast<size_t>(start);
  };
  const int64_t blockBytes = aligned(ceilDivide(layout.blockLanes, groupLanes) * groupBytes);
  const int64_t keptRowBytes = aligned(checkedMultiply(keptLanes + groupLanes, program.widest));
  layout.groupBytes = groupBytes;
  layout.blockBytes = static_cast<size_t>(blockBytes);
  layout.keptRowBytes = static_cast<size_t>(keptRowBytes);
  reserve(program.registerCount, sizeof(Block));
  layout.strides = reserve(std::ssize(kernel.accesses) * (kernel.axisCount() + 1), sizeof(int64_t));
  layout.groups = reserve(program.registerCount, groupBytes);
  layout.blocks = reserve(program.blockCount, blockBytes);
  layout.keptRows = reserve(program.keptCount, keptRowBytes);
  layout.total = scratchSize(total);
  return layout;
}

size_t scratchSize(int64_t bytes) {
  if (bytes > std::numeric_limits<ptrdiff_t>::max() - scratchAlignment) {
    fail(ErrorKind::Limit, "a kernel needs ", bytes,
         " bytes of working memory; use smaller tensors");
  }
  return static_cast<size_t>(roundUp(bytes, scratchAlignment));
}

}  // namespace treejit::cpu
