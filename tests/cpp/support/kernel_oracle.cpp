#include "support/kernel_oracle.h"

#include <algorithm>
#include <cstring>
#include <functional>
#include <optional>

namespace treejit::test {
namespace {

using kernel::noValue;
using kernel::Opcode;
using kernel::ValueId;

class Evaluator {
 public:
  Evaluator(const kernel::Kernel& kernel, const std::vector<kernel::Word>& parameters,
            Buffers& buffers)
      : kernel_(&kernel),
        parameters_(parameters),
        buffers_(&buffers),
        position_(kernel.axisCount()) {}

  void run() {
    visit(0, kernel_->parallelCount, [&] {
      reductions_.assign(kernel_->body.size(), std::nullopt);
      makeStores(false);
      if (std::ranges::none_of(kernel_->stores, &kernel::Store::inRow)) return;
      visit(kernel_->parallelCount, kernel_->axisCount(), [&] { makeStores(true); });
    });
  }

 private:
  using Known = std::vector<std::optional<uint64_t>>;

  void visit(int axis, int end, const std::function<void()>& action) {
    if (axis == end) {
      action();
      return;
    }
    int64_t extent = kernel_->extents[axis].evaluate(parameters_);
    if (axis == kernel_->parallelCount && kernel_->splitTotal) {
      extent =
          std::min(extent, kernel_->splitTotal->evaluate(parameters_) - (position_[0] * extent));
    }
    const int64_t saved = position_[axis];
    for (position_[axis] = 0; position_[axis] < extent; ++position_[axis]) {
      visit(axis + 1, end, action);
    }
    position_[axis] = saved;
  }

  [[nodiscard]] DType elementOf(size_t access) const {
    return kernel_->buffers[kernel_->accesses[access].buffer];
  }

  std::byte* addressOf(size_t number, uint64_t offset) {
    const kernel::Access& access = kernel_->accesses[number];
    int64_t index = access.offset.evaluate(parameters_) + static_cast<int32_t>(offset);
    for (size_t axis = 0; axis < position_.size(); ++axis) {
      index += access.strides[axis].evaluate(parameters_) * position_[axis];
    }
    return &(*buffers_)[access.buffer].at(index * byteSize(elementOf(number)));
  }

  uint64_t load(size_t access, uint64_t offset) {
    uint64_t bits = 0;
    std::memcpy(&bits, addressOf(access, offset), byteSize(elementOf(access)));
    if (elementOf(access) == DType::Int8) return static_cast<uint32_t>(static_cast<int8_t>(bits));
    if (elementOf(access) == DType::Int16) return static_cast<uint32_t>(static_cast<int16_t>(bits));
    return bits;
  }

  void makeStores(bool inRow) {
    Known known(kernel_->body.size());
    for (const kernel::Store& store : kernel_->stores) {
      if (store.inRow != inRow) continue;
      const uint64_t offset = valueOf(store.offset, known);
      const DType type = kernel_->body[store.value].type;
      uint64_t bits = valueOf(store.value, known);
      if (store.accumulates) {
        bits = evaluateOpcode({type == DType::Bool ? Opcode::Or : Opcode::Add, type}, type,
                              load(store.access, offset), bits, 0);
      }
      std::memcpy(addressOf(store.access, offset), &bits, byteSize(elementOf(store.access)));
    }
  }

  uint64_t reduce(const kernel::Instruction& instruction) {
    const DType type = instruction.type;
    const bool contracts = instruction.opcode == Opcode::Contract;
    const Opcode combiner = contracts ? Opcode::Add : static_cast<Opcode>(instruction.immediate);
    const bool isSum = combiner == Opcode::Add && isFloat(type);
    uint64_t total = kernel::identityOf(combiner, type);
    long double sum = 0;
    visit(kernel_->parallelCount, kernel_->axisCount(), [&] {
      Known known(kernel_->body.size());
      const uint64_t term = valueOf(instruction.operands[0], known);
      if (isSum) {
        const long double factor =
            contracts ? kernel::numberOf(type, valueOf(instruction.operands[1], known)) : 1;
        sum += factor * kernel::numberOf(type, term);
      } else {
        total = evaluateOpcode({combiner, type}, type, total, term, 0);
      }
    });
    return isSum ? kernel::bitsOf(type, static_cast<double>(sum)) : total;
  }

  uint64_t valueOf(ValueId value, Known& known) {
    if (value == noValue) return 0;
    const kernel::Instruction& instruction = kernel_->body[value];
    const bool reduces =
        instruction.opcode == Opcode::Reduce || instruction.opcode == Opcode::Contract;
    std::optional<uint64_t>& slot = (reduces ? reductions_ : known)[value];
    if (!slot) slot = reduces ? reduce(instruction) : compute(instruction, known);
    return slot.value_or(0);
  }

  uint64_t compute(const kernel::Instruction& instruction, Known& known) {
    const auto [a, b, c] = instruction.operands;
    switch (instruction.opcode) {
      case Opcode::Constant: return instruction.immediate;
      case Opcode::Parameter:
        return parameters_[instruction.immediate] &
               kernel::identityOf(Opcode::And, instruction.type);
      case Opcode::Index: return position_[instruction.immediate];
      case Opcode::Load: return load(instruction.immediate, valueOf(a, known));
      default:
        return evaluateOpcode(instruction, kernel_->body[a].type, valueOf(a, known),
                              valueOf(b, known), valueOf(c, known));
    }
  }

  const kernel::Kernel* kernel_;
  std::span<const kernel::Word> parameters_;
  Buffers* buffers_;
  std::vector<int64_t> position_;
  Known reductions_;
};

}  // namespace

void evaluateKernel(const kernel::Kernel& kernel, const std::vector<kernel::Word>& parameters,
                    Buffers& buffers) {
  Evaluator(kernel, parameters, buffers).run();
}

}  // namespace treejit::test
