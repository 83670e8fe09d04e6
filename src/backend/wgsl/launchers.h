// One generator for each kind of kernel. Each writes the kernel's shaders into the library, and
// gives the function that records its dispatches at particular sizes.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "backend/wgsl/recorder.h"
#include "base/checked.h"
#include "kernel/kernel.h"

namespace treejit::wgsl {

// Fewer leave part of a large GPU idle.
constexpr int64_t groupsThatFillDevice = 256;

// One step's use of a kernel. No parallel extent is 0, nor any extent of a routine.
struct Call {
  std::vector<Place> buffers;
  std::vector<int64_t> parameters;
  std::vector<int64_t> extents;

  // How many positions the axes first <= axis < end have together.
  [[nodiscard]] int64_t positions(int first, int end) const {
    int64_t count = 1;
    for (int axis = first; axis < end; ++axis) count = checkedMultiply(count, extents[axis]);
    return count;
  }
};

using Launcher = std::function<void(Recorder&, const Call&)>;

// A Loop without reduce axes, or a Scatter.
Launcher compileElementwise(const kernel::Kernel& kernel, Library& library);
Launcher compileReduction(const kernel::Kernel& kernel, Library& library);
Launcher compileMatmul(const kernel::Kernel& kernel, Library& library);
Launcher compileRecurrence(const kernel::Kernel& kernel, Library& library);
Launcher compileSort(const kernel::Kernel& kernel, Library& library);
Launcher compileRunningTotal(const kernel::Kernel& kernel, Library& library);
Launcher compileCholesky(Library& library);
Launcher compileSolve(Library& library);

}  // namespace treejit::wgsl
