#include <cmath>
#include <utility>

#include "base/hash_index.h"
#include "compile/draft.h"

namespace treejit {
namespace {

using kernel::Instruction;
using kernel::Opcode;

// Shift counts, masks and small divisors make better code as immediates.
constexpr double maxImmediateInteger = 256;

bool staysImmediate(const Instruction& constant) {
  const double size = std::abs(kernel::numberOf(constant.type, constant.immediate));
  return isFloat(constant.type) ? size == 0 || size == 1 : size <= maxImmediateInteger;
}

// Renumbers buffers by first access, so that equal kernels have equal spellings.
void dropUnusedBuffers(Draft& draft) {
  const std::vector<DType> types = std::exchange(draft.kernel.buffers, {});
  const std::vector<int> buffers = std::exchange(draft.buffers, {});
  std::vector<int> numbers(buffers.size(), -1);
  for (kernel::Access& access : draft.kernel.accesses) {
    int& number = numbers[access.buffer];
    if (number < 0) {
      number = static_cast<int>(draft.buffers.size());
      draft.buffers.push_back(buffers[access.buffer]);
      draft.kernel.buffers.push_back(types[access.buffer]);
    }
    access.buffer = number;
  }
}

}  // namespace

void parameterize(Draft& draft) {
  kernel::Kernel& kernel = draft.kernel;
  if (kernel.kind != kernel::Kind::Routine) dropUnusedBuffers(draft);
  const std::vector<Dim> sizes = std::exchange(draft.parameters, {});
  const auto addParameter = [&](const Dim& value) {
    draft.parameters.push_back(value);
    return static_cast<int>(draft.parameters.size()) - 1;
  };
  // Equal sizes share a parameter, so back ends can see that two strides are the same.
  HashIndex byHash;
  const auto hoist = [&](Dim& dim) {
    if (dim.isConstant()) return checkExtent(std::abs(dim.constant()));
    const auto fresh = static_cast<int>(draft.parameters.size());
    const int number =
        byHash.intern(dim.hash(), fresh, [&](int at) { return draft.parameters[at] == dim; });
    dim = Dim::symbol(number == fresh ? addParameter(dim) : number);
  };

  for (Dim& extent : kernel.extents) hoist(extent);
  if (kernel.splitTotal) hoist(*kernel.splitTotal);
  std::vector<int> accessCounts(kernel.buffers.size());
  for (const kernel::Access& access : kernel.accesses) ++accessCounts[access.buffer];
  for (kernel::Access& access : kernel.accesses) {
    for (Dim& stride : access.strides) hoist(stride);
    // The pieces of a concatenation differ only here. Neighbouring accesses keep their offsets,
    // which a back end may turn into one wide load.
    const bool isAlone = accessCounts[access.buffer] == 1 && access.offset.isConstant();
    if (isAlone && access.offset != 0) {
      access.offset = Dim::symbol(addParameter(access.offset));
    } else {
      hoist(access.offset);
    }
  }
  for (Instruction& instruction : kernel.body) {
    if (instruction.opcode == Opcode::Parameter) {
      instruction.immediate = addParameter(sizes[instruction.immediate]);
    } else if (instruction.opcode == Opcode::Constant && !staysImmediate(instruction)) {
      instruction.opcode = Opcode::Parameter;
      instruction.immediate = addParameter(static_cast<int64_t>(instruction.immediate));
    }
  }
  kernel.parameterCount = static_cast<int>(draft.parameters.size());
}

}  // namespace treejit
