// Runs a loop's plan once on symbolic values, each element of each buffer being one instruction.
// What comes out is the straight-line body of a Recurrence.
#include <algorithm>
#include <utility>

#include "compile/draft.h"

namespace treejit {
namespace {

using kernel::Instruction;
using kernel::noValue;
using kernel::Opcode;
using kernel::ValueId;

constexpr int64_t maxElements = 16;
constexpr int64_t maxPositions = 64;
// In instructions: a kernel call costs about this much, and so does an elementary function.
constexpr int callCost = 100;
constexpr int mathCost = 25;
constexpr int maxCost = 20000;

// A buffer of the body: its elements, or else a buffer of the kernel that is read in place.
struct Storage {
  std::vector<ValueId> cells;
  int slot = -1;
  Dim offset;
  Dim stridePerTurn;
};

bool isSmall(const Dim& count, int64_t limit) {
  return count.isConstant() && count.constant() <= limit;
}

class Scalarizer {
 public:
  Scalarizer(const Step& loop, std::span<const PlanBuffer> buffers)
      : loop_(loop),
        body_(*loop.regions[0]),
        length_(loop.kind == StepKind::Scan ? loop.parameters[0] : 1) {
    draft_.kernel.kind = kernel::Kind::Recurrence;
    draft_.kernel.extents = {1, length_};
    draft_.kernel.parallelCount = 1;
    draft_.buffers = loop.buffers;
    // A buffer may be declared as the complex tensor that it is an alias of.
    for (size_t slot = 0; slot < loop.buffers.size(); ++slot) {
      draft_.kernel.buffers.push_back(realPartOf(buffers[loop.buffers[slot]].dtype));
    }
  }

  std::optional<Draft> run() && {
    std::vector<Storage> inputs;
    for (int slot = 0; slot < loop_.operandCount; ++slot) {
      const Dim& count = body_.buffers[slot].count;
      const bool isSequence =
          slot >= loop_.carryCount && slot < loop_.carryCount + loop_.sequenceCount;
      inputs.push_back(inMemory(slot, isSequence ? count : 0));
      if (slot >= loop_.carryCount) continue;
      if (!isSmall(count, maxElements)) return std::nullopt;
      std::vector<ValueId> cells;
      for (int64_t element = 0; element < count.constant(); ++element) {
        const ValueId start = read(inputs.back(), element, noValue);
        cells.push_back(builder_.add({Opcode::Carry,
                                      builder_.typeOf(start),
                                      {start, noValue, noValue},
                                      draft_.kernel.body.size()}));
      }
      inputs.back() = {std::move(cells)};
    }

    const std::optional<std::vector<Storage>> results = runPlan(body_, inputs);
    if (!results) return std::nullopt;
    for (int result = 0; result < std::ssize(*results); ++result) {
      const std::vector<ValueId>& cells = (*results)[result].cells;
      const bool isCarry = result < loop_.carryCount;
      const Storage target = inMemory(loop_.operandCount + result, isCarry ? 0 : std::ssize(cells));
      for (int64_t element = 0; element < std::ssize(cells); ++element) {
        ValueId value = cells[element];
        if (isCarry) {
          const bool endsLoop = loop_.kind == StepKind::While && result == 0;
          value = builder_.add({Opcode::Recur,
                                builder_.typeOf(value),
                                {inputs[result].cells[element], value, noValue},
                                endsLoop ? 1U : 0U});
        }
        draft_.kernel.stores.push_back({accessTo(target, element), value, noValue, !isCarry});
      }
    }
    return std::move(draft_);
  }

 private:
  [[nodiscard]] Storage inMemory(int slot, const Dim& countPerTurn) const {
    if (!loop_.backwards) return {{}, slot, 0, countPerTurn};
    return {{}, slot, (length_ - 1) * countPerTurn, 0 - countPerTurn};
  }

  int accessTo(const Storage& storage, const Dim& element) {
    return builder_.access({storage.slot, storage.offset + element, {0, storage.stridePerTurn}});
  }

  // Whether `element` plus a run-time offset is the cell `index`.
  ValueId hits(int64_t index, const Dim& element, ValueId offset) {
    return builder_.apply(
        Opcode::Equal, offset,
        builder_.constant(DType::Int32, static_cast<double>(index - element.constant())));
  }

  ValueId read(const Storage& storage, const Dim& element, ValueId offset) {
    if (storage.slot >= 0) {
      return builder_.add({Opcode::Load,
                           kernel::valueTypeOf(draft_.kernel.buffers[storage.slot]),
                           {offset, noValue, noValue},
                           static_cast<uint64_t>(accessTo(storage, element))});
    }
    if (offset == noValue) return storage.cells[element.constant()];
    ValueId value = storage.cells[0];
    for (int64_t index = 1; index < std::ssize(storage.cells); ++index) {
      value =
          builder_.apply(Opcode::Select, hits(index, element, offset), storage.cells[index], value);
    }
    return value;
  }

  void write(Storage& storage, const Dim& element, ValueId offset, ValueId value,
             bool accumulates) {
    const Opcode adder = builder_.typeOf(value) == DType::Bool ? Opcode::Or : Opcode::Add;
    for (int64_t index = 0; index < std::ssize(storage.cells); ++index) {
      if (offset == noValue && index != element.constant()) continue;
      ValueId& cell = storage.cells[index];
      const ValueId next = accumulates ? builder_.apply(adder, cell, value) : value;
      cell = offset == noValue
                 ? next
                 : builder_.apply(Opcode::Select, hits(index, element, offset), next, cell);
    }
  }

  ValueId parameterValue(const Dim& value, DType type) {
    if (value.isConstant()) {
      const auto bits = static_cast<uint64_t>(value.constant());
      return builder_.bits(type, byteSize(type) == 8 ? bits : static_cast<uint32_t>(bits));
    }
    draft_.parameters.push_back(value);
    return builder_.add(
        {.opcode = Opcode::Parameter, .type = type, .immediate = draft_.parameters.size() - 1});
  }

  bool runKernel(const kernel::Kernel& kernel, const Step& step, std::vector<Storage>& buffers) {
    const auto resolved = [&](const Dim& dim) {
      return dim.substitute([&](int parameter) { return step.parameters[parameter]; });
    };
    const auto isTiny = [](const Dim& extent) {
      return isSmall(extent, maxPositions) && extent != 0;
    };
    if (kernel.kind > kernel::Kind::Scatter || kernel.splitTotal ||
        !std::ranges::all_of(kernel.extents, isTiny) ||
        !isSmall(elementCount(kernel.extents), maxPositions)) {
      return false;
    }
    for (const kernel::Access& access : kernel.accesses) {
      // A gather's or slice's place among registers must be known now.
      const auto isFixed = [&](const Dim& dim) { return resolved(dim).isConstant(); };
      const Storage& storage = buffers[step.buffers[access.buffer]];
      if (storage.slot < 0 &&
          !(isFixed(access.offset) && std::ranges::all_of(access.strides, isFixed))) {
        return false;
      }
    }

    const int64_t count = elementCount(kernel.extents).constant();
    const int64_t rowLength =
        elementCount(std::span(kernel.extents).subspan(kernel.parallelCount)).constant();
    const std::vector<Dim> places = rowMajorStrides(kernel.extents);
    const auto along = [&](int64_t position, size_t axis) {
      return position / places[axis].constant() % kernel.extents[axis].constant();
    };
    const auto elementAt = [&](const kernel::Access& access, int64_t position) {
      Dim element = access.offset;
      for (size_t axis = 0; axis < places.size(); ++axis) {
        element = element + access.strides[axis] * along(position, axis);
      }
      return resolved(element);
    };

    std::vector<ValueId> values;
    const auto at = [&](ValueId value, int64_t position) {
      return value == noValue ? noValue : values[(value * count) + position];
    };
    const auto evaluate = [&](Instruction instruction, int64_t position) {
      const auto [first, second, third] = instruction.operands;
      switch (instruction.opcode) {
        case Opcode::Parameter:
          return parameterValue(step.parameters[instruction.immediate], instruction.type);
        case Opcode::Index:
          return builder_.bits(DType::Int32, along(position, instruction.immediate));
        case Opcode::Load: {
          const kernel::Access& access = kernel.accesses[instruction.immediate];
          return read(buffers[step.buffers[access.buffer]], elementAt(access, position),
                      at(first, position));
        }
        case Opcode::Reduce:
        case Opcode::Contract: {
          const Opcode combiner =
              second == noValue ? static_cast<Opcode>(instruction.immediate) : Opcode::Add;
          ValueId total = builder_.bits(instruction.type, identityOf(combiner, instruction.type));
          const int64_t start = position - (position % rowLength);
          for (int64_t each = start; each < start + rowLength; ++each) {
            const ValueId term =
                second == noValue ? at(first, each)
                                  : builder_.apply(Opcode::Mul, at(first, each), at(second, each));
            total = builder_.apply(combiner, total, term);
          }
          return total;
        }
        default:
          instruction.operands = {at(first, position), at(second, position), at(third, position)};
          return builder_.add(instruction);
      }
    };

    const auto sizeBefore = std::ssize(draft_.kernel.body);
    for (const Instruction& instruction : kernel.body) {
      for (int64_t position = 0; position < count; ++position) {
        values.push_back(evaluate(instruction, position));
      }
    }
    for (int64_t position = 0; position < count; ++position) {
      for (const kernel::Store& store : kernel.stores) {
        if (!store.inRow && position % rowLength != 0) continue;
        const kernel::Access& access = kernel.accesses[store.access];
        write(buffers[step.buffers[access.buffer]], elementAt(access, position),
              at(store.offset, position), at(store.value, position), store.accumulates);
      }
    }

    // A call would do the same work four lanes at a time.
    int cost = 0;
    for (const Instruction& added : std::span(draft_.kernel.body).subspan(sizeBefore)) {
      cost += added.opcode == Opcode::Math ? mathCost : 1;
    }
    cost_ += cost;
    return cost_ <= maxCost && (count <= 4 || cost <= 3 * callCost);
  }

  // Both sides are pure, so both run and the test picks among their results.
  bool runBranch(const Step& step, std::vector<Storage>& buffers) {
    std::vector<Storage> operands;
    for (int slot = 1; slot < step.operandCount; ++slot)
      operands.push_back(buffers[step.buffers[slot]]);
    const std::optional<std::vector<Storage>> onTrue = runPlan(*step.regions[0], operands);
    const std::optional<std::vector<Storage>> onFalse = runPlan(*step.regions[1], operands);
    if (!onTrue || !onFalse) return false;
    const ValueId test = read(buffers[step.buffers[0]], 0, noValue);
    for (size_t result = 0; result < onTrue->size(); ++result) {
      std::vector<ValueId>& cells = buffers[step.buffers[step.operandCount + result]].cells;
      for (size_t index = 0; index < cells.size(); ++index) {
        cells[index] = builder_.apply(Opcode::Select, test, (*onTrue)[result].cells[index],
                                      (*onFalse)[result].cells[index]);
      }
    }
    return true;
  }

  // The cells of each result.
  std::optional<std::vector<Storage>> runPlan(const Plan& plan, std::vector<Storage> buffers) {
    for (const PlanBuffer& buffer : std::span(plan.buffers).subspan(plan.inputCount)) {
      if (!isSmall(buffer.count, maxElements)) return std::nullopt;
      buffers.push_back({std::vector<ValueId>(buffer.count.constant(), noValue)});
    }
    for (const Step& step : plan.steps) {
      const bool isDone = step.kind == StepKind::Kernel
                              ? runKernel(plan.kernels[step.kernel], step, buffers)
                              : step.kind == StepKind::Branch && runBranch(step, buffers);
      if (!isDone) return std::nullopt;
    }
    std::vector<Storage> results;
    for (const int buffer : plan.results) {
      const Dim& count = plan.buffers[buffer].count;
      if (!isSmall(count, maxElements)) return std::nullopt;
      results.emplace_back();
      for (int64_t element = 0; element < count.constant(); ++element) {
        results.back().cells.push_back(read(buffers[buffer], element, noValue));
      }
    }
    return results;
  }

  const Step& loop_;
  const Plan& body_;
  Dim length_;
  Draft draft_;
  kernel::Builder builder_{draft_.kernel};
  int cost_ = 0;
};

}  // namespace

std::optional<Draft> scalarizeLoop(const Step& loop, std::span<const PlanBuffer> buffers) {
  if (loop.kind != StepKind::Scan && loop.kind != StepKind::While) return std::nullopt;
  if (loop.kind == StepKind::While && !loop.parameters.empty()) return std::nullopt;
  return Scalarizer(loop, buffers).run();
}

}  // namespace treejit
