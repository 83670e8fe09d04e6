// Where in the loop nest each value of a kernel is computed. Every back end works from this.
//
// For one position of the parallel axes, the positions of the reduce axes form a row. A kernel
// passes over the row once per stage. A Reduce gathers during one stage and is known from the next.
#pragma once

#include <cstdint>
#include <vector>

#include "kernel/kernel.h"

namespace treejit::kernel {

struct Placement {
  // The axes that the value varies along, as a mask.
  uint32_t axes = 0;
  // How many stages must finish before the value can be computed.
  int stage = 0;
  // A costly row value that a later stage needs. A CPU back end keeps it in a scratch row when
  // its own stage computes it.
  bool kept = false;
  // Only the rare sides of SelectRare need it. It is in no list below; see `rareValues`.
  bool rare = false;
};

// Lists are in body order.
struct Stage {
  // The values that vary along no reduce axis and are first known before this pass.
  std::vector<ValueId> before;
  // The kept values of earlier stages that this pass reads back.
  std::vector<ValueId> reloads;
  // The values that this pass computes at each position of the row. Cheap ones recur in passes.
  std::vector<ValueId> row;
  // The Reduce, Contract and Recur instructions that this pass gathers.
  std::vector<ValueId> reductions;
  // The stores that this pass makes at each position.
  std::vector<int> stores;
};

struct Schedule {
  std::vector<Placement> values;
  // Empty for a kernel without reduce axes.
  std::vector<Stage> stages;
  // The values computed after the last stage, and the stores that are not in the row.
  std::vector<ValueId> after;
  std::vector<int> stores;
};

Schedule scheduleKernel(const Kernel& kernel);

// The axes along which an access moves, as a mask.
uint32_t axesOf(const Access& access);

// The rare values to compute, in order, when some lane of this SelectRare takes its rare side.
std::vector<ValueId> rareValues(const Kernel& kernel, const Schedule& schedule, ValueId select);

}  // namespace treejit::kernel
