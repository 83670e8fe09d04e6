// What WebGPU cannot run.
#include <algorithm>

#include "backend/wgsl/program.h"
#include "base/error.h"

namespace treejit::wgsl {
namespace {

using kernel::Instruction;
using kernel::Opcode;

// Some drivers offer millions, and compile such shaders slowly.
constexpr int64_t maxStorageBuffers = 30;
// Mesa's software driver guards against endless loops by ending them.
constexpr std::string_view loopLimitedDriver = "llvmpipe";
constexpr int64_t loopLimitedTurns = 65000;

[[noreturn]] void refuseDType(DType dtype) {
  const bool isWideInteger = isInteger(dtype);
  fail(ErrorKind::DType, "this computation uses ", dtypeName(dtype),
       isWideInteger ? "" : " or complex128", ", which WebGPU does not have. Convert with astype('",
       isWideInteger ? "int32" : "float32", "') first, or run it on the CPU.");
}

[[noreturn]] void refuseControlFlow(std::string_view what, std::string_view instead) {
  fail(ErrorKind::Device, what, " depends on data that stays on the GPU until the call is over. ",
       instead, ", decide between calls by reading the condition, or run it on the CPU.");
}

[[noreturn]] void refuseWhile() {
  refuseControlFlow("the length of a whileLoop", "Use scan, which has a fixed length");
}

// A host's number arrives as a float64 in memory, so loading one to round it is allowed.
void requireNarrowValues(const kernel::Kernel& kernel) {
  const auto requireNarrow = [](DType dtype) {
    if (byteSize(dtype) > 4) refuseDType(dtype);
  };
  for (const Instruction& instruction : kernel.body) {
    if (instruction.opcode != Opcode::Load || instruction.type != DType::Float64) {
      requireNarrow(instruction.type);
    }
    if (instruction.opcode == Opcode::Convert && instruction.type == DType::Float32) continue;
    for (const kernel::ValueId operand : instruction.operands) {
      if (operand != kernel::noValue) requireNarrow(kernel.body[operand].type);
    }
  }
  for (const kernel::Store& store : kernel.stores) requireNarrow(kernel.body[store.value].type);
  if (kernel.kind == kernel::Kind::Routine) std::ranges::for_each(kernel.buffers, requireNarrow);
}

bool hasOpenEnd(const kernel::Kernel& kernel) {
  return std::ranges::any_of(kernel.body, [](const Instruction& instruction) {
    return instruction.opcode == Opcode::Recur && instruction.immediate == 1;
  });
}

}  // namespace

Limits limitsOf(std::string_view adapterName, int64_t storageBuffers, int64_t bufferBytes) {
  Limits limits{static_cast<int>(std::min(storageBuffers, maxStorageBuffers)), bufferBytes};
  if (adapterName.find(loopLimitedDriver) != std::string_view::npos) {
    limits.loopTurns = loopLimitedTurns;
  }
  return limits;
}

void requireSupport(const Plan& plan, const Limits& limits) {
  for (const kernel::Kernel& kernel : plan.kernels) {
    requireNarrowValues(kernel);
    if (limits.loopTurns && hasOpenEnd(kernel)) refuseWhile();
  }
  for (const Step& step : plan.steps) {
    if (step.kind == StepKind::While) refuseWhile();
    if (step.kind == StepKind::Branch) {
      refuseControlFlow("the branch that a cond takes", "Use where, which computes both sides");
    }
    if (step.kind == StepKind::Host && std::ssize(step.buffers) > step.operandCount + 1) {
      fail(ErrorKind::Device,
           "this function asks its host for values while it runs, as an iterator's next does, "
           "and a GPU cannot wait for them. Pass the values as arguments, or run it on the CPU.");
    }
    for (const auto& region : step.regions) requireSupport(*region, limits);
  }
}

}  // namespace treejit::wgsl
