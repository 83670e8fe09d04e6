// Chooses how many positions of the vector axis each step of a loop covers, and how many steps a
// float sum takes in one chain.
#pragma once

#include <vector>

#include "kernel/schedule.h"

namespace treejit::wasm {

struct Stepping {
  // The lanes of one register of the widest type.
  int narrow = 1;
  // The lanes of the main loop: a multiple of `narrow`.
  int wide = 1;
  // Whether the body is small enough to earn a loop of narrow steps between it and the last step.
  bool hasMiddle = false;
};

// For a loop along the vector axis that computes `values`, gathers `reductions` and makes `stores`.
struct LoopContent {
  std::vector<kernel::ValueId> values;
  std::vector<kernel::ValueId> reductions;
  std::vector<int> stores;
};

Stepping chooseStepping(const kernel::Kernel& kernel, const kernel::Schedule& schedule,
                        const LoopContent& content);

// A row is cut into blocks along this axis, after each of which float sums go to their totals.
struct Blocking {
  // -1 if there is no need.
  int axis = -1;
  int64_t length = 0;
};

Blocking chooseBlocking(const kernel::Kernel& kernel, const kernel::Stage& stage,
                        Stepping stepping);

}  // namespace treejit::wasm
