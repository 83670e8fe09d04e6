#include "backend/cpu/block_program.h"

#include <algorithm>
#include <map>

#include "backend/cpu/chains.h"
#include "backend/cpu/whole_math.h"
#include "kernel/builder.h"
#include "kernel/expand_math.h"
#include "kernel/schedule.h"

namespace treejit::cpu {
namespace {

using kernel::Instruction;
using kernel::noValue;
using kernel::Opcode;
using kernel::ValueId;

Operation wholeMathOf(const Instruction& instruction) {
  return findWholeMath(static_cast<math::Function>(instruction.immediate), instruction.type);
}

// Spells with other opcodes what has no Operation of its own.
ValueId simplify(kernel::Builder& builder, Instruction instruction) {
  using enum Opcode;
  const auto [a, b, c] = instruction.operands;
  if (a == noValue) return builder.add(instruction);
  const DType from = builder.typeOf(a);
  const DType to = instruction.type;
  Opcode& opcode = instruction.opcode;
  if (opcode == Math && wholeMathOf(instruction) == nullptr) {
    return appendMath(builder, instruction, kernel::Rounding::Exact);
  }
  if (opcode == Convert) {
    if (from == to) return a;
    if (to == DType::Bool) return builder.apply(NotEqual, a, builder.bits(from, 0));
    if (from == DType::Bool) {
      return builder.apply(Select, a, builder.constant(to, 1), builder.bits(to, 0));
    }
    if (isInteger(from) && isInteger(to) && byteSize(from) == byteSize(to)) opcode = Bitcast;
  }
  if (isFloat(from)) return builder.add(instruction);
  if (opcode == Abs && !isSigned(from)) return a;
  if (opcode == MulAdd) return builder.apply(Add, builder.apply(Mul, a, b), c);
  if (opcode == Min || opcode == PseudoMin) opcode = from == DType::Bool ? And : Min;
  if (opcode == Max || opcode == PseudoMax) opcode = from == DType::Bool ? Or : Max;
  if (from == DType::Bool && (opcode == Equal || opcode == NotEqual)) {
    const ValueId differ = builder.apply(Xor, a, b);
    return opcode == Equal ? builder.apply(Not, differ) : differ;
  }
  return builder.add(instruction);
}

class StepWriter {
 public:
  explicit StepWriter(BlockProgram& program)
      : program_(&program),
        body_(program.kernel.body),
        schedule_(kernel::scheduleKernel(program.kernel)),
        chains_(findChains(program.kernel, schedule_)),
        values_(body_.size()) {}

  void write() {
    markNeededOutsideRow();
    for (ValueId value = 0; value < std::ssize(body_); ++value) {
      if (isInvariant(value) && !schedule_.values[value].rare) compute(value);
    }
    endList();
    for (const kernel::Stage& stage : schedule_.stages) {
      writeList({.row = stage.before});
      if (program_->kernel.kind == kernel::Kind::Recurrence) {
        writeTurns(stage);
        continue;
      }
      for (const ValueId reduction : stage.reductions) beginReduction(reduction);
      endList();
      for (const ValueId value : stage.reloads) {
        values_[value].reg = append(Action::Reload, body_[value].type, {}, values_[value].keptRow);
      }
      writeList(stage);
      endList();
    }
    writeList({.row = schedule_.after, .stores = schedule_.stores});
    endList();
  }

 private:
  struct ValueState {
    int reg = noRegister;
    // Of a float sum.
    int correction = noRegister;
    int keptRow = -1;
    bool isNeededOutsideRow = false;
  };

  [[nodiscard]] bool isInvariant(ValueId value) const { return schedule_.values[value].axes == 0; }
  [[nodiscard]] int registerOf(ValueId value) const {
    return value == noValue ? noRegister : values_[value].reg;
  }
  [[nodiscard]] std::array<int, 3> registersOf(const std::array<ValueId, 3>& values) const {
    return {registerOf(values[0]), registerOf(values[1]), registerOf(values[2])};
  }
  BlockStep& last() { return program_->steps.back(); }
  void endList() { program_->listEnds.push_back(static_cast<int>(program_->steps.size())); }

  int append(Action action, DType type, std::array<int, 3> sources, uint64_t immediate) {
    const bool hasTarget = action < Action::Store;
    program_->widest = std::max(program_->widest, byteSize(type));
    program_->steps.push_back({.action = action,
                               .width = static_cast<uint8_t>(byteSize(type)),
                               .target = hasTarget ? ++program_->registerCount : noRegister,
                               .sources = sources,
                               .immediate = immediate});
    return last().target;
  }

  int operate(Operation operation, DType type, std::array<int, 3> sources) {
    append(Action::Compute, type, sources, 0);
    last().operation = operation;
    last().worksInPlace = true;
    return last().target;
  }

  int transfer(Action action, size_t access, std::array<int, 3> sources) {
    const DType element = program_->kernel.buffers[program_->kernel.accesses[access].buffer];
    append(action, kernel::valueTypeOf(element), sources, access);
    last().element = element;
    last().elementBytes = static_cast<uint8_t>(byteSize(element));
    return last().target;
  }

  void markNeededOutsideRow() {
    const auto mark = [&](ValueId value) {
      if (value != noValue) values_[value].isNeededOutsideRow = true;
    };
    for (const int store : schedule_.stores) {
      mark(program_->kernel.stores[store].value);
      mark(program_->kernel.stores[store].offset);
    }
    for (size_t value = body_.size(); value-- > 0;) {
      if (!values_[value].isNeededOutsideRow || body_[value].opcode == Opcode::Reduce) continue;
      const size_t count = body_[value].opcode == Opcode::Recur ? 1 : 3;
      for (size_t slot = 0; slot < count; ++slot) mark(body_[value].operands[slot]);
    }
  }

  // Each reduction and store follows its operand at once, which keeps few registers in use.
  void writeList(const kernel::Stage& stage) {
    const std::vector<kernel::Store>& stores = program_->kernel.stores;
    const bool keepsOrder = program_->kernel.kind == kernel::Kind::Scatter;
    const auto end = static_cast<ValueId>(body_.size());
    // By the value that each waits for: a reduction, or the complement of a store's number.
    std::multimap<ValueId, int> waiting;
    for (const ValueId value : stage.reductions) waiting.emplace(body_[value].operands[0], value);
    for (const int number : stage.stores) {
      const ValueId ready = std::max(stores[number].value, stores[number].offset);
      waiting.emplace(keepsOrder ? end : ready, ~number);
    }
    auto next = waiting.begin();
    const auto finishBefore = [&](ValueId value) {
      for (; next != waiting.end() && next->first < value; ++next) {
        next->second >= 0 ? accumulate(next->second) : store(~next->second);
      }
    };
    for (const ValueId value : stage.row) {
      finishBefore(value);
      if (isInvariant(value)) continue;
      compute(value);
      if (schedule_.values[value].kept && values_[value].keptRow < 0) {
        values_[value].keptRow = program_->keptCount++;
        append(Action::Keep, body_[value].type, {registerOf(value)}, values_[value].keptRow);
      }
    }
    finishBefore(end + 1);
  }

  void writeTurns(const kernel::Stage& stage) {
    const auto copy = [&](ValueId value) {
      return append(Action::Copy, body_[value].type, {registerOf(value)}, 0);
    };
    for (const ValueId recur : stage.reductions) {
      const ValueId carry = body_[recur].operands[0];
      values_[recur].reg = values_[carry].reg = copy(body_[carry].operands[0]);
    }
    endList();
    for (const ValueId recur : stage.reductions) {
      if (body_[recur].immediate == 0) continue;
      append(Action::StopUnless, DType::Bool, {registerOf(recur)}, 0);
      program_->stopsItself = true;
    }
    writeList({.row = stage.row, .stores = stage.stores});
    // The next values may be other carries, so all are set aside before any carry changes.
    std::vector<int> next;
    for (const ValueId recur : stage.reductions) next.push_back(copy(body_[recur].operands[1]));
    for (size_t index = 0; index < next.size(); ++index) {
      const ValueId recur = stage.reductions[index];
      append(Action::Copy, body_[recur].type, {next[index], registerOf(recur)}, 0);
      last().target = registerOf(recur);
    }
    endList();
  }

  void store(int number) {
    const kernel::Store& store = program_->kernel.stores[number];
    transfer(Action::Store, store.access, {registerOf(store.offset), registerOf(store.value)});
    last().accumulates = store.accumulates;
  }

  void beginReduction(ValueId value) {
    const DType type = body_[value].type;
    const auto combiner = static_cast<Opcode>(body_[value].immediate);
    values_[value].reg = append(Action::Fill, type, {}, kernel::identityOf(combiner, type));
    if (combiner == Opcode::Add && isFloat(type)) {
      values_[value].correction = append(Action::Fill, type, {}, 0);
    }
  }

  void accumulate(ValueId value) {
    const DType type = body_[value].type;
    const auto combiner = static_cast<Opcode>(body_[value].immediate);
    const ValueState& total = values_[value];
    int term = append(Action::Fold, type, {registerOf(body_[value].operands[0])},
                      kernel::identityOf(combiner, type));
    last().fold = findFold(combiner, type);
    last().accumulatingSteps = total.correction == noRegister ? 1 : 3;
    last().worksInPlace = true;
    if (total.correction != noRegister) {
      term = operate(findOperation(Opcode::Sub, type), type, {term, total.correction});
      operate(findRoundingError(type), type, {total.reg, term});
      last().target = total.correction;
    }
    operate(findOperation(combiner, type), type, {total.reg, term});
    last().target = total.reg;
  }

  void compute(ValueId value) {
    const Instruction& instruction = body_[value];
    if (instruction.opcode != Opcode::SelectRare || schedule_.values[value].rare) {
      values_[value].reg = stepFor(value);
      return;
    }
    const size_t skip = program_->steps.size();
    append(Action::SkipRare, DType::Bool, {registerOf(instruction.operands[0])}, 0);
    for (const ValueId rare : rareValues(program_->kernel, schedule_, value)) compute(rare);
    values_[value].reg = stepFor(value);
    program_->steps[skip].immediate = program_->steps.size() - 1 - skip;
  }

  int stepFor(ValueId value) {
    const auto& [opcode, type, operands, immediate] = body_[value];
    if (!chains_.empty()) {
      const Chain& chain = chains_[value];
      if (chain.isAbsorbed) return noRegister;
      if (chain.operation != nullptr)
        return operate(chain.operation, type, registersOf(chain.operands));
    }
    const std::array sources = registersOf(operands);
    switch (opcode) {
      case Opcode::Constant: return append(Action::Fill, type, {}, immediate);
      case Opcode::Parameter: return append(Action::Parameter, type, {}, immediate);
      case Opcode::Index: return append(Action::Index, type, {}, immediate);
      case Opcode::Load:
        return transfer(values_[value].isNeededOutsideRow ? Action::Load : Action::RowLoad,
                        static_cast<size_t>(immediate), sources);
      case Opcode::Carry: return registerOf(value);
      case Opcode::Bitcast: return sources[0];
      case Opcode::Convert:
        operate(findConversion(body_[operands[0]].type, type), type, sources);
        last().worksInPlace = false;
        return last().target;
      case Opcode::Math: return operate(wholeMathOf(body_[value]), type, sources);
      case Opcode::Select:
      case Opcode::SelectRare: return operate(findOperation(Opcode::Select, type), type, sources);
      default: return operate(findOperation(opcode, body_[operands[0]].type), type, sources);
    }
  }

  BlockProgram* program_;
  std::span<const Instruction> body_;
  kernel::Schedule schedule_;
  std::vector<Chain> chains_;
  std::vector<ValueState> values_;
};

}  // namespace

BlockProgram compileBlocks(const kernel::Kernel& kernel) {
  BlockProgram program{.kernel = kernel::rewriteBody(kernel, simplify)};
  StepWriter(program).write();
  allocateRegisters(program);
  return program;
}

}  // namespace treejit::cpu
