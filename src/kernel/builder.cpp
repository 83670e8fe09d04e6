#include "kernel/builder.h"

#include <utility>

#include "base/hash.h"

namespace treejit::kernel {

ValueId Builder::add(const Instruction& instruction) {
  Hasher hasher;
  hasher.add(instruction.opcode).add(instruction.type).add(instruction.immediate);
  for (const ValueId operand : instruction.operands) hasher.add(operand);
  const auto fresh = static_cast<ValueId>(kernel_->body.size());
  const ValueId value = instructionsByHash_.intern(
      hasher.value(), fresh, [&](ValueId known) { return at(known) == instruction; });
  if (value == fresh) kernel_->body.push_back(instruction);
  return value;
}

ValueId Builder::apply(Opcode opcode, ValueId first, ValueId second, ValueId third) {
  const DType type = isComparison(opcode) ? DType::Bool : typeOf(third == noValue ? first : third);
  return add({opcode, type, {first, second, third}});
}

ValueId Builder::bits(DType type, uint64_t pattern) {
  return add({.opcode = Opcode::Constant, .type = type, .immediate = pattern});
}

ValueId Builder::convert(ValueId value, DType type) {
  return typeOf(value) == type ? value : add({Opcode::Convert, type, {value, noValue, noValue}});
}

ValueId Builder::bitcast(ValueId value, DType type) {
  return typeOf(value) == type ? value : add({Opcode::Bitcast, type, {value, noValue, noValue}});
}

int Builder::access(const Access& access) {
  Hasher hasher;
  hasher.add(access.buffer).add(access.offset.hash());
  for (const Dim& stride : access.strides) hasher.add(stride.hash());
  const auto fresh = static_cast<int>(kernel_->accesses.size());
  const int number = accessesByHash_.intern(
      hasher.value(), fresh, [&](int known) { return kernel_->accesses[known] == access; });
  if (number == fresh) kernel_->accesses.push_back(access);
  return number;
}

namespace {

void renumber(ValueId& value, const std::vector<ValueId>& numbers) {
  if (value != noValue) value = numbers[value];
}

void renumberStores(Kernel& kernel, const std::vector<ValueId>& numbers) {
  for (Store& store : kernel.stores) {
    renumber(store.value, numbers);
    renumber(store.offset, numbers);
  }
}

}  // namespace

Kernel rewriteBody(const Kernel& kernel, const Rewrite& rewrite) {
  Kernel result = kernel;
  result.body.clear();
  Builder builder(result);
  std::vector<ValueId> numbers;
  for (Instruction instruction : kernel.body) {
    for (ValueId& operand : instruction.operands) renumber(operand, numbers);
    numbers.push_back(rewrite(builder, instruction));
  }
  renumberStores(result, numbers);
  removeUnused(result);
  return result;
}

void removeUnused(Kernel& kernel) {
  std::vector<uint8_t> used(kernel.body.size());
  const auto use = [&](ValueId value) {
    if (value != noValue) used[value] = 1;
  };
  for (const Store& store : kernel.stores) {
    use(store.value);
    use(store.offset);
  }
  for (size_t value = used.size(); value-- > 0;) {
    // The next turn depends on a Recur, though no instruction names it.
    if (kernel.body[value].opcode == Opcode::Recur) used[value] = 1;
    if (used[value] == 0) continue;
    for (const ValueId operand : kernel.body[value].operands) use(operand);
  }

  std::vector<Access> accesses = std::exchange(kernel.accesses, {});
  std::vector<int> accessNumbers(accesses.size(), -1);
  const auto keepAccess = [&](size_t access) {
    if (accessNumbers[access] < 0) {
      accessNumbers[access] = static_cast<int>(kernel.accesses.size());
      kernel.accesses.push_back(std::move(accesses[access]));
    }
    return accessNumbers[access];
  };
  std::vector<ValueId> numbers;
  for (Instruction instruction : std::exchange(kernel.body, {})) {
    const bool isUsed = used[numbers.size()] != 0;
    numbers.push_back(static_cast<ValueId>(kernel.body.size()));
    if (!isUsed) continue;
    for (ValueId& operand : instruction.operands) renumber(operand, numbers);
    if (instruction.opcode == Opcode::Load) {
      instruction.immediate = keepAccess(static_cast<size_t>(instruction.immediate));
    }
    kernel.body.push_back(instruction);
  }
  renumberStores(kernel, numbers);
  for (Store& store : kernel.stores) store.access = keepAccess(store.access);
}

}  // namespace treejit::kernel
