#include "backend/wgsl/body_writer.h"

#include <algorithm>

#include "backend/wgsl/expressions.h"
#include "kernel/builder.h"
#include "kernel/expand_math.h"
#include "math/function.h"

namespace treejit::wgsl {
namespace {

using kernel::Instruction;
using kernel::Kernel;
using kernel::noValue;
using kernel::Opcode;
using kernel::ValueId;

constexpr double typicalSymbolicSize = 64;

double likelyReach(const Kernel& kernel, const kernel::Access& access) {
  double elements = 1;
  for (int axis = 0; axis < kernel.axisCount(); ++axis) {
    const Dim& extent = kernel.extents[axis];
    if (access.strides[axis] == 0) continue;
    elements *= extent.isConstant() ? static_cast<double>(extent.constant()) : typicalSymbolicSize;
  }
  return elements;
}

// A step of a polynomial is safe, and would cost the most to protect.
bool couldBeRearranged(const Kernel& kernel, const Instruction& instruction) {
  const Opcode opcode = instruction.opcode;
  if (!isFloat(instruction.type)) return false;
  if (opcode == Opcode::MulAdd)
    return kernel.body[instruction.operands[2]].opcode != Opcode::Constant;
  return opcode == Opcode::Add || opcode == Opcode::Sub || opcode == Opcode::Mul;
}

// A kernel that applies the function to its parameters, in plain arithmetic. WGSL's own functions
// are far less accurate, and undefined on parts of their domains.
Kernel expansionOf(math::Function function) {
  Kernel kernel{.extents = {1}, .parallelCount = 1, .buffers = {DType::Float32}};
  kernel.parameterCount = math::operandCount(function);
  kernel::Builder builder(kernel);
  Instruction call{.opcode = Opcode::Math, .immediate = static_cast<uint64_t>(function)};
  for (int operand = 0; operand < kernel.parameterCount; ++operand) {
    call.operands[operand] =
        builder.add({.opcode = Opcode::Parameter, .immediate = static_cast<uint64_t>(operand)});
  }
  kernel.stores.push_back({builder.access({0, 0, {0}}), builder.add(call)});
  return expandMath(kernel, kernel::Rounding::Loose);
}

}  // namespace

std::vector<Slot> slotsOf(const Kernel& kernel) {
  std::vector<Slot> slots;
  for (const DType element : kernel.buffers) slots.push_back({element});
  for (const kernel::Access& access : kernel.accesses) {
    slots[access.buffer].weight += likelyReach(kernel, access);
  }
  for (const Instruction& instruction : kernel.body) {
    if (instruction.opcode != Opcode::Load) continue;
    Slot& slot = slots[kernel.accesses[instruction.immediate].buffer];
    slot.loads = true;
    if (instruction.operands[0] != noValue) slot.weight *= typicalSymbolicSize;
  }
  for (const kernel::Store& store : kernel.stores) {
    Slot& slot = slots[kernel.accesses[store.access].buffer];
    (store.accumulates ? slot.adds : slot.stores) = true;
    slot.isContended = slot.adds && kernel.kind == kernel::Kind::Scatter;
  }
  return slots;
}

BodyWriter::BodyWriter(const Kernel& kernel, ShaderWriter& shader)
    : kernel_(&kernel),
      shader_(&shader),
      schedule_(scheduleKernel(kernel)),
      isKnown_(kernel.body.size()) {}

std::string BodyWriter::size(const Dim& dim) const {
  if (const std::optional<int> symbol = dim.asSymbol()) return shader_->parameter(*symbol);
  return cat(static_cast<uint32_t>(dim.constant()), "u");
}

std::string BodyWriter::positions(int first, int end, std::string_view flat) const {
  std::string text;
  std::string rest(flat);
  for (int axis = end; axis-- > first;) {
    if (axis == first) return cat(text, "let i", axis, " = ", rest, ";\n");
    // A constant divisor of 0 does not compile, even where it would never run.
    const std::string extent = size(kernel_->extents[axis] == 0 ? 1 : kernel_->extents[axis]);
    text += cat("let outer", axis, " = ", rest, " / ", extent, ";\n", "let i", axis, " = ", rest,
                " - outer", axis, " * ", extent, ";\n");
    rest = cat("outer", axis);
  }
  return text;
}

std::string BodyWriter::address(uint64_t access, ValueId offset) const {
  const kernel::Access& place = kernel_->accesses[access];
  std::vector<std::string> terms;
  for (int axis = 0; axis < kernel_->axisCount(); ++axis) {
    const Dim& stride = place.strides[axis];
    if (stride == 0) continue;
    terms.push_back(stride == 1 ? cat("i", axis) : cat("i", axis, " * ", size(stride)));
  }
  if (offset != noValue) terms.push_back(cat("u32(", nameOf(offset), ")"));
  if (place.offset != 0 || terms.empty()) terms.push_back(size(place.offset));
  return join(terms, " + ", [](const std::string& term) -> std::string_view { return term; });
}

std::string BodyWriter::load(ValueId load) const {
  const Instruction& instruction = kernel_->body[load];
  return cat("load", kernel_->accesses[instruction.immediate].buffer, "(",
             address(instruction.immediate, instruction.operands[0]), ")");
}

std::string BodyWriter::store(int store) const {
  const kernel::Store& write = kernel_->stores[store];
  return cat(write.accumulates ? "add" : "store", kernel_->accesses[write.access].buffer, "(",
             address(write.access, write.offset), ", ", nameOf(write.value), ");\n");
}

std::vector<ValueId> BodyWriter::operandsOf(std::span<const int> stores) const {
  std::vector<ValueId> values;
  for (const int store : stores) {
    values.insert(values.end(), {kernel_->stores[store].value, kernel_->stores[store].offset});
  }
  return values;
}

std::string BodyWriter::computeOutsideRow(std::span<const ValueId> roots) {
  return compute(roots, false);
}

std::string BodyWriter::computeInRow(std::span<const ValueId> roots) {
  return compute(roots, true);
}

std::string BodyWriter::finalStores() {
  std::string text = computeOutsideRow(operandsOf(schedule_.stores));
  for (const int number : schedule_.stores) text += store(number);
  return text;
}

// Each stage computes its row values again: on a GPU that costs less than keeping them.
std::string BodyWriter::compute(std::span<const ValueId> roots, bool inRow) {
  std::vector<uint8_t> isNeeded(kernel_->body.size());
  const auto need = [&](ValueId value) {
    if (value != noValue && isKnown_[value] == 0) isNeeded[value] = 1;
  };
  std::ranges::for_each(roots, need);
  for (size_t value = isNeeded.size(); value-- > 0;) {
    if (isNeeded[value] != 0) std::ranges::for_each(kernel_->body[value].operands, need);
  }
  std::string text;
  for (ValueId value = 0; value < std::ssize(isNeeded); ++value) {
    const kernel::Placement& placement = schedule_.values[value];
    const bool variesAlongRow = (placement.axes & kernel_->reduceAxes()) != 0;
    if (isNeeded[value] == 0 || placement.rare || variesAlongRow != inRow) continue;
    text += define(value);
    if (!inRow) assume(value);
  }
  return text;
}

std::string BodyWriter::define(ValueId value) {
  const auto binding = [&](ValueId bound) {
    return cat("let ", nameOf(bound), " = ", expression(bound), ";\n");
  };
  const Instruction& instruction = kernel_->body[value];
  if (instruction.opcode != Opcode::SelectRare) return binding(value);
  const auto [test, seldom, usual] = instruction.operands;
  std::string branch;
  for (const ValueId rare : rareValues(*kernel_, schedule_, value)) branch += binding(rare);
  branch += cat(nameOf(value), " = ", nameOf(seldom), ";\n");
  return cat("var ", nameOf(value), " = ", nameOf(usual), ";\nif (", nameOf(test), ") {\n",
             indented(branch), "}\n");
}

std::string BodyWriter::expression(ValueId value) {
  const Instruction& instruction = kernel_->body[value];
  const auto [first, second, third] = instruction.operands;
  const DType type = instruction.type;
  switch (instruction.opcode) {
    case Opcode::Constant: return constantExpression(type, instruction.immediate);
    case Opcode::Parameter: return fromBits(type, shader_->parameter(instruction.immediate));
    case Opcode::Index: return cat("i32(i", instruction.immediate, ")");
    case Opcode::Load: return load(value);
    case Opcode::Math: return mathCall(instruction);
    case Opcode::Bitcast: return cat("bitcast<", typeName(type), ">(", nameOf(first), ")");
    case Opcode::Convert:
      return conversionExpression(*shader_, kernel_->body[first].type, type, nameOf(first));
    default: break;
  }
  const std::string operation =
      operationExpression(*shader_, instruction.opcode,
                          isComparison(instruction.opcode) ? kernel_->body[first].type : type,
                          {nameOf(first), nameOf(second), nameOf(third)});
  return couldBeRearranged(*kernel_, instruction) ? roundedExpression(*shader_, operation)
                                                  : operation;
}

std::string BodyWriter::mathCall(const Instruction& instruction) {
  const auto function = static_cast<math::Function>(instruction.immediate);
  const std::string name = cat(math::functionName(function), "Of");
  const bool isBinary = math::operandCount(function) == 2;
  if (shader_->isNew(name)) {
    const Kernel expansion = expansionOf(function);
    BodyWriter writer(expansion, *shader_);
    std::string statements;
    for (ValueId value = 0; value < std::ssize(expansion.body); ++value) {
      if (expansion.body[value].opcode != Opcode::Parameter) continue;
      statements += cat("let ", nameOf(value), " = x", expansion.body[value].immediate, ";\n");
      writer.assume(value);
    }
    const ValueId result = expansion.stores[0].value;
    statements += cat(writer.computeOutsideRow({&result, 1}), "return ", nameOf(result), ";\n");
    shader_->declare(cat("fn ", name, isBinary ? "(x0: f32, x1: f32)" : "(x0: f32)", " -> f32 {\n",
                         indented(statements), "}"));
  }
  return cat(name, "(", nameOf(instruction.operands[0]),
             isBinary ? cat(", ", nameOf(instruction.operands[1])) : "", ")");
}

}  // namespace treejit::wgsl
