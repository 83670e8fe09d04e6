// Turns loops, branches and host calls into steps, with a plan for each region.
#pragma once

#include <span>
#include <vector>

#include "base/hash_index.h"
#include "graph/graph.h"
#include "kernel/plan.h"

namespace treejit {

class CallLowering {
 public:
  CallLowering(const Graph& graph, std::span<const int> bufferOf);

  // Adds a buffer for each carry or host result that nothing reads.
  Step lower(NodeId call, std::vector<PlanBuffer>& buffers) const;

 private:
  const Graph* graph_;
  std::span<const int> bufferOf_;
  HashIndex resultsByCall_;
};

}  // namespace treejit
