// A loop kernel as lists of steps over registers, each of which holds one block.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "backend/cpu/block.h"
#include "kernel/kernel.h"

namespace treejit::cpu {

enum class Action : uint8_t {
  Compute,
  Fill,       // The immediate holds the bits.
  Parameter,  // The immediate numbers it.
  Index,      // The immediate numbers the axis.
  Load,       // The immediate numbers the access. The source is the offset.
  RowLoad,    // A Load that only the row needs, and that is not made if the row is empty.
  Reload,     // From the scratch row that the immediate numbers.
  Copy,
  Fold,  // Combines the lanes if they lie along a reduce axis. The immediate is the identity.

  // These have no target.
  Store,       // The immediate numbers the access. The sources are the offset and the value.
  Keep,        // Saves the source for a Reload.
  StopUnless,  // Ends the pass unless the source is true.
  // Unless a lane of the source is true, goes past the select that lies `immediate` steps ahead,
  // giving it its last source.
  SkipRare,
};

// Stands for no target, and for a source of zeros.
constexpr int noRegister = 0;

struct BlockStep {
  Action action = Action::Compute;
  // The bytes in a lane of the target, or of the source if there is no target.
  uint8_t width = 0;
  // The target may take a register that this step reads for the last time.
  bool worksInPlace = false;
  // For loads and stores.
  DType element = DType::Bool;
  uint8_t elementBytes = 0;
  bool accumulates = false;
  // For a Fold: how many steps follow to add its result to the total, which the last one targets.
  uint8_t accumulatingSteps = 0;
  int target = noRegister;
  std::array<int, 3> sources{};
  Operation operation = nullptr;
  Fold fold = nullptr;
  uint64_t immediate = 0;
};

struct BlockProgram {
  // With only the opcodes that have an Operation.
  kernel::Kernel kernel;
  std::vector<BlockStep> steps;
  // Where each list of steps ends. List 0 runs once in a call. Of the others, the odd ones run at
  // each parallel position, and the even ones between them at each position of its row.
  std::vector<int> listEnds;
  // Registers from `blockCount` on hold only uniform blocks.
  int blockCount = 0;
  int registerCount = 0;
  int keptCount = 0;
  // The row repeats until a StopUnless ends it.
  bool stopsItself = false;
  // The bytes in the widest lane.
  int widest = 4;
};

// For a Loop, Scatter or Recurrence kernel.
BlockProgram compileBlocks(const kernel::Kernel& kernel);

// Takes a program in which each value has a register of its own, and shares them out.
void allocateRegisters(BlockProgram& program);

}  // namespace treejit::cpu
