// Walking a kernel's loop nest.
#pragma once

#include <array>
#include <cstdint>

#include "kernel/kernel.h"

namespace treejit::cpu {

// One number for each axis.
using Position = std::array<int32_t, kernel::maxLoopAxes>;

// The positions from `begin` up to `end` along each axis.
struct Box {
  Position begin{};
  Position end{};

  // Of the axes first <= axis < last.
  [[nodiscard]] int64_t count(int first, int last) const;
  // Moves to their next position, in steps of `stride` along `longAxis`. At the end it returns
  // false, and is back at the start.
  bool advance(Position& position, int first, int last, int longAxis = -1, int stride = 1) const {
    for (int axis = last; axis-- > first;) {
      const int step = axis == longAxis ? stride : 1;
      if (end[axis] - position[axis] > step) {
        position[axis] += step;
        return true;
      }
      position[axis] = begin[axis];
    }
    return false;
  }
};

// The value of a Dim of a finished kernel.
int64_t sizeOf(const Dim& dim, const kernel::Word* parameters);
Box wholeBox(const kernel::Kernel& kernel, const kernel::Word* parameters);

}  // namespace treejit::cpu
