// Kernels and plans as text, for people.
#include <array>

#include "base/text.h"
#include "kernel/kernel.h"
#include "kernel/plan.h"
#include "math/function.h"

namespace treejit::kernel {
namespace {

std::string dimText(const Dim& dim) {
  return dim.isConstant() ? dim.text() : cat("p", dim.asSymbol().value_or(0));
}

std::string accessText(const Kernel& kernel, uint64_t number, ValueId offset) {
  const Access& access = kernel.accesses[number];
  std::vector<std::string> terms;
  for (size_t axis = 0; axis < access.strides.size(); ++axis) {
    const Dim& stride = access.strides[axis];
    if (stride != 0) terms.push_back(cat(stride == 1 ? "" : cat(dimText(stride), "*"), "i", axis));
  }
  if (offset != noValue) terms.push_back(cat("v", offset));
  if (access.offset != 0 || terms.empty()) terms.push_back(dimText(access.offset));
  return cat("b", access.buffer, "[", join(terms, " + ", std::identity()), "]");
}

std::string instructionText(const Kernel& kernel, const Instruction& instruction) {
  std::string out(opcodeName(instruction.opcode));
  switch (instruction.opcode) {
    case Opcode::Constant: return numberText(numberOf(instruction.type, instruction.immediate));
    case Opcode::Parameter: return cat("p", instruction.immediate);
    case Opcode::Index: return cat("i", instruction.immediate);
    case Opcode::Load: return accessText(kernel, instruction.immediate, instruction.operands[0]);
    case Opcode::Reduce:
      out += cat(".", opcodeName(static_cast<Opcode>(instruction.immediate)));
      break;
    case Opcode::Math:
      out = math::functionName(static_cast<math::Function>(instruction.immediate));
      break;
    default: break;
  }
  for (const ValueId operand : instruction.operands) {
    if (operand != noValue) out += cat(" v", operand);
  }
  return out;
}

}  // namespace

std::string_view opcodeName(Opcode opcode) {
  static constexpr std::array names{
      "constant",  "parameter", "index",     "load",       "reduce",    "contract",  "carry",
      "recur",     "neg",       "abs",       "sqrt",       "floor",     "ceil",      "trunc",
      "roundEven", "not",       "convert",   "bitcast",    "add",       "sub",       "mul",
      "div",       "rem",       "min",       "max",        "pseudoMin", "pseudoMax", "and",
      "or",        "xor",       "shiftLeft", "shiftRight", "equal",     "notEqual",  "less",
      "lessEqual", "mulAdd",    "select",    "selectRare", "math"};
  static_assert(names.size() == static_cast<size_t>(Opcode::Math) + 1);
  return names[static_cast<size_t>(opcode)];
}

std::string print(const Kernel& kernel) {
  static constexpr std::array kinds{"loop", "matmul", "scatter", "recurrence"};
  static constexpr std::array routines{
      "", "sort", "argsort", "runningSum", "runningProduct", "cholesky", "solve"};
  std::string out = kernel.kind == Kind::Routine ? routines[static_cast<size_t>(kernel.routine)]
                                                 : kinds[static_cast<size_t>(kernel.kind)];
  for (int axis = 0; axis < kernel.axisCount(); ++axis) {
    out += cat(axis == 0 ? " " : ", ", axis < kernel.parallelCount ? "i" : "reduce i", axis, " < ",
               dimText(kernel.extents[axis]), axis == kernel.vectorAxis ? " (simd)" : "");
  }
  if (kernel.splitTotal) out += cat(", in pieces of a total ", dimText(*kernel.splitTotal));
  out += "\n";
  for (size_t value = 0; value < kernel.body.size(); ++value) {
    out += cat("  v", value, ": ", dtypeName(kernel.body[value].type), " = ",
               instructionText(kernel, kernel.body[value]), "\n");
  }
  for (const Store& store : kernel.stores) {
    out += cat("  ", accessText(kernel, store.access, store.offset),
               store.accumulates ? " += v" : " = v", store.value, "\n");
  }
  return out;
}

}  // namespace treejit::kernel

namespace treejit {

std::string print(const Plan& plan) {
  const auto bufferText = [&](int buffer) {
    if (buffer < plan.inputCount) return cat("in", buffer);
    const int output = buffer - plan.inputCount;
    return output < plan.outputCount ? cat("out", output) : cat("tmp", output - plan.outputCount);
  };
  std::string out;
  for (size_t number = 0; number < plan.kernels.size(); ++number) {
    out += cat("kernel ", number, ": ", print(plan.kernels[number]));
  }
  for (const Step& step : plan.steps) {
    static constexpr std::array kinds{"run kernel ", "scan", "while", "branch", "host"};
    out += cat(kinds[static_cast<size_t>(step.kind)], step.kernel < 0 ? "" : cat(step.kernel), " (",
               join(step.buffers, ", ", bufferText), ")",
               step.parameters.empty() ? "" : cat(" ", shapeText(step.parameters)), "\n");
    for (const auto& region : step.regions) out += indented(print(*region));
  }
  return cat(out, "return ", join(plan.results, ", ", bufferText), "\n");
}

}  // namespace treejit
