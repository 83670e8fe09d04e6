// A compiled function: kernels, and the steps that call them on buffers. It serves every size of
// its symbols and knows no device.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "kernel/kernel.h"

namespace treejit {

struct PlanBuffer {
  DType dtype = DType::Float32;
  Dim count;
  // The steps that first and last touch it, or -1.
  int firstStep = -1;
  int lastStep = -1;
};

struct Step {
  int kernel = 0;
  // The plan's buffer for each of the kernel's.
  std::vector<int> buffers;
  // Sizes over the plan's symbols, and the bits of constants.
  std::vector<Dim> parameters;
};

struct Plan {
  // The inputs, then the outputs that the caller allocates, then temporaries.
  std::vector<PlanBuffer> buffers;
  int inputCount = 0;
  int outputCount = 0;
  // The input or output that holds each result. Several results may share one.
  std::vector<int> results;
  // No two are equal.
  std::vector<kernel::Kernel> kernels;
  std::vector<Step> steps;
  // For each node of the graph that was lowered, a step that computes it, or -1.
  std::vector<int> stepOfNode;
};

std::string print(const Plan& plan);

}  // namespace treejit
