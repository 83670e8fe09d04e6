// A kernel call between lowering and the plan, and the passes over it, in their order.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "compile/fusion.h"
#include "kernel/plan.h"

namespace treejit {

// Its kernel's sizes are still polynomials over the plan's symbols.
struct Draft {
  kernel::Kernel kernel;
  // The plan's buffer for each of the kernel's, and the value of each Parameter instruction.
  std::vector<int> buffers;
  std::vector<Dim> parameters;
};

// `bufferOf` gives the plan's buffer for each node that is in memory.
Draft lowerGroup(const Graph& graph, const Fusion& fusion, const Group& group,
                 std::span<const int> bufferOf);

// A loop step as one Recurrence kernel, if its tensors are few and small enough for registers.
std::optional<Draft> scalarizeLoop(const Step& loop, std::span<const PlanBuffer> buffers);

// Exact rewrites of single instructions.
void simplifyBody(kernel::Kernel& kernel);
// Joins neighbouring axes that every access steps through as one.
void mergeAxes(kernel::Kernel& kernel);
// Puts a contraction's row and column last, or makes it a plain reduction if it lacks them.
void arrangeMatmul(kernel::Kernel& kernel);
// Where overlapping windows are added up, puts the axis that they slide along last.
void arrangeScatter(kernel::Kernel& kernel);
// Replaces inner axes too short to fill a vector by copies of the body.
void unrollShortAxes(kernel::Kernel& kernel);
void chooseVectorAxis(kernel::Kernel& kernel);
// Cuts a long reduction into fixed pieces, which threads can share without changing the result.
// Gives the drafts to run in its place, and adds the buffers between them.
std::vector<Draft> splitReduction(Draft draft, std::vector<PlanBuffer>& buffers);
// Turns sizes and most constants into parameters, so that one compiled kernel serves many calls.
void parameterize(Draft& draft);

// Keeps the axes listed, in that order; -1 adds one of extent 1. No Index may name a dropped axis.
void selectAxes(kernel::Kernel& kernel, std::span<const int> axes, int parallelCount);

}  // namespace treejit
