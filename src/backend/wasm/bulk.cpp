#include "backend/wasm/bulk.h"

namespace treejit::wasm {
namespace {

using kernel::Opcode;

constexpr int32_t shortestRunBytes = 2048;

}  // namespace

int32_t shortestBulkRun(const kernel::Kernel& kernel) {
  if (kernel.kind != kernel::Kind::Loop || kernel.reduceAxes() != 0) return 0;
  int32_t length = 0;
  for (const kernel::Store& store : kernel.stores) {
    const kernel::Access& target = kernel.accesses[store.access];
    const DType element = kernel.buffers[target.buffer];
    const auto isRun = [&](const kernel::Access& access) {
      return access.strides[kernel.vectorAxis] == 1 && kernel.buffers[access.buffer] == element;
    };
    const kernel::Instruction& source = kernel.body[store.value];
    const bool clears = source.opcode == Opcode::Constant && source.immediate == 0;
    const bool copies = source.opcode == Opcode::Load && source.operands[0] == kernel::noValue &&
                        isRun(kernel.accesses[source.immediate]);
    const bool isPlain = !store.accumulates && store.offset == kernel::noValue && isRun(target);
    if (!isPlain || !(clears || copies)) return 0;
    length = shortestRunBytes / byteSize(element);
  }
  const Dim& extent = kernel.extents[kernel.vectorAxis];
  return extent.isConstant() && extent.constant() < length ? 0 : length;
}

void emitBulkRun(Assembler& code, Addresses& addresses, const kernel::Kernel& kernel,
                 Scalar length) {
  for (const kernel::Store& store : kernel.stores) {
    const kernel::Instruction& source = kernel.body[store.value];
    const bool copies = source.opcode == Opcode::Load;
    const Place target = addresses.ofAccess(store.access);
    const Place origin = copies ? addresses.ofAccess(static_cast<int>(source.immediate)) : Place();
    const Scalar operands[] = {code.add(target.address, target.offset),
                               code.add(origin.address, origin.offset),
                               code.multiply(length, byteSize(target.element))};
    for (const Scalar operand : operands) code.push(operand);
    code.emit(copies ? Op::MemoryCopy : Op::MemoryFill);
  }
}

}  // namespace treejit::wasm
