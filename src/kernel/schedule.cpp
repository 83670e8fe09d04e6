#include "kernel/schedule.h"

#include <algorithm>

namespace treejit::kernel {
namespace {

// A scratch store and a load cost about as much as this many operations.
constexpr int recomputeBudget = 4;

bool isReduction(const Instruction& instruction) {
  return instruction.opcode == Opcode::Reduce || instruction.opcode == Opcode::Contract ||
         instruction.opcode == Opcode::Recur;
}

void placeValues(const Kernel& kernel, std::vector<Placement>& values) {
  for (const Instruction& instruction : kernel.body) {
    Placement placement;
    if (instruction.opcode == Opcode::Index) placement.axes = 1U << instruction.immediate;
    if (instruction.opcode == Opcode::Carry) placement.axes = kernel.reduceAxes();
    if (instruction.opcode == Opcode::Load) {
      placement.axes = axesOf(kernel.accesses[instruction.immediate]);
    }
    for (const ValueId operand : instruction.operands) {
      if (operand == noValue) continue;
      placement.axes |= values[operand].axes;
      placement.stage = std::max(placement.stage, values[operand].stage);
    }
    if (isReduction(instruction)) {
      // A reduction belongs to its row, even where all rows would agree.
      placement.axes = static_cast<uint32_t>((uint64_t{1} << kernel.parallelCount) - 1);
      ++placement.stage;
    }
    values.push_back(placement);
  }
}

void markRare(const Kernel& kernel, std::vector<Placement>& values) {
  for (size_t value = 0; value < values.size(); ++value) {
    const Instruction& instruction = kernel.body[value];
    values[value].rare = !isReduction(instruction) && instruction.opcode != Opcode::Load;
  }
  for (const Store& store : kernel.stores) {
    values[store.value].rare = false;
    if (store.offset != noValue) values[store.offset].rare = false;
  }
  for (size_t value = values.size(); value-- > 0;) {
    if (values[value].rare) continue;
    const Instruction& instruction = kernel.body[value];
    for (size_t slot = 0; slot < instruction.operands.size(); ++slot) {
      const bool isRareSide = instruction.opcode == Opcode::SelectRare && slot == 1;
      const ValueId operand = instruction.operands[slot];
      if (operand != noValue && !isRareSide) values[operand].rare = false;
    }
  }
}

class StagePlanner {
 public:
  StagePlanner(const Kernel& kernel, Schedule& schedule) : kernel_(&kernel), schedule_(&schedule) {
    for (const Instruction& instruction : kernel.body) {
      const bool isSlow = instruction.opcode == Opcode::Math || instruction.opcode == Opcode::Div ||
                          instruction.opcode == Opcode::Sqrt;
      int cost = isSlow ? recomputeBudget + 1 : 1;
      for (const ValueId operand : instruction.operands) {
        if (operand != noValue && inRow(operand)) cost += costs_[operand];
      }
      costs_.push_back(std::min(cost, recomputeBudget + 1));
    }
  }

  [[nodiscard]] bool inRow(ValueId value) const {
    return (schedule_->values[value].axes & kernel_->reduceAxes()) != 0;
  }

  // Stages are planned last to first, since each adds kept values to earlier ones.
  void plan(int number) {
    Stage& stage = schedule_->stages[number];
    std::vector<uint8_t> needed(costs_.size());
    const auto need = [&](ValueId value) {
      if (value != noValue && inRow(value)) needed[value] = 1;
    };
    for (const ValueId reduction : stage.reductions) {
      for (const ValueId operand : kernel_->body[reduction].operands) need(operand);
    }
    for (const int store : stage.stores) {
      need(kernel_->stores[store].value);
      need(kernel_->stores[store].offset);
    }
    for (auto value = static_cast<ValueId>(needed.size()); value-- > 0;) {
      Placement& placement = schedule_->values[value];
      if (needed[value] == 0 && !(placement.kept && placement.stage == number)) continue;
      if (placement.stage < number && costs_[value] > recomputeBudget && !placement.rare) {
        placement.kept = true;
        stage.reloads.push_back(value);
        continue;
      }
      if (!placement.rare) stage.row.push_back(value);
      for (const ValueId operand : kernel_->body[value].operands) need(operand);
    }
    std::ranges::reverse(stage.reloads);
    std::ranges::reverse(stage.row);
  }

 private:
  const Kernel* kernel_;
  Schedule* schedule_;
  std::vector<int> costs_;
};

}  // namespace

uint32_t axesOf(const Access& access) {
  uint32_t axes = 0;
  for (size_t axis = 0; axis < access.strides.size(); ++axis) {
    if (access.strides[axis] != 0) axes |= 1U << axis;
  }
  return axes;
}

Schedule scheduleKernel(const Kernel& kernel) {
  Schedule schedule;
  placeValues(kernel, schedule.values);
  markRare(kernel, schedule.values);
  const auto stageAt = [&](int number) -> Stage& {
    if (std::ssize(schedule.stages) <= number) schedule.stages.resize(number + 1);
    return schedule.stages[number];
  };
  const auto valueCount = static_cast<ValueId>(kernel.body.size());
  for (ValueId value = 0; value < valueCount; ++value) {
    if (!isReduction(kernel.body[value])) continue;
    stageAt(schedule.values[value].stage - 1).reductions.push_back(value);
  }
  for (int index = 0; index < std::ssize(kernel.stores); ++index) {
    const Store& store = kernel.stores[index];
    (store.inRow ? stageAt(schedule.values[store.value].stage).stores : schedule.stores)
        .push_back(index);
  }

  StagePlanner planner(kernel, schedule);
  const auto stageCount = static_cast<int>(schedule.stages.size());
  for (int number = stageCount; number-- > 0;) planner.plan(number);
  for (ValueId value = 0; value < valueCount; ++value) {
    const Placement& placement = schedule.values[value];
    if (placement.rare || planner.inRow(value) || isReduction(kernel.body[value])) continue;
    (placement.stage < stageCount ? schedule.stages[placement.stage].before : schedule.after)
        .push_back(value);
  }
  return schedule;
}

std::vector<ValueId> rareValues(const Kernel& kernel, const Schedule& schedule, ValueId select) {
  std::vector<uint8_t> needed(select);
  needed[kernel.body[select].operands[1]] = 1;
  std::vector<ValueId> values;
  for (ValueId value = select; value-- > 0;) {
    if (needed[value] == 0 || !schedule.values[value].rare) continue;
    values.push_back(value);
    for (const ValueId operand : kernel.body[value].operands) {
      if (operand != noValue) needed[operand] = 1;
    }
  }
  std::ranges::reverse(values);
  return values;
}

}  // namespace treejit::kernel
