// A compiled function: kernels, and the steps that call them on buffers. It serves every size of
// its symbols and knows no device.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "kernel/kernel.h"
#include "spec/symbols.h"

namespace treejit {

struct PlanBuffer {
  DType dtype = DType::Float32;
  Dim count;
  // The steps that first and last touch it, or -1.
  int firstStep = -1;
  int lastStep = -1;
};

struct Plan;

// All but the first are the calls of the same names in graph/primitive.h.
enum class StepKind : uint8_t { Kernel, Scan, While, Branch, Host };

struct Step {
  // -1 for a call.
  int kernel = -1;
  // The plan's buffer for each of the kernel's; or a call's operands and then its results.
  std::vector<int> buffers;
  // Sizes over the plan's symbols, and the bits of constants. For a Scan, its length. For a Host
  // call, the rank and then the sizes of each buffer's tensor. For a While, its local symbols.
  std::vector<Dim> parameters;

  StepKind kind = StepKind::Kernel;
  int operandCount = 0;
  // Loops only.
  int carryCount = 0;
  int sequenceCount = 0;
  bool backwards = false;
  int callback = 0;
  std::vector<std::shared_ptr<const Plan>> regions;
  // What a While assumes of its local symbols.
  std::vector<Guard> guards;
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
