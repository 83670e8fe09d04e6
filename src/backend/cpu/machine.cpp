#include "backend/cpu/machine.h"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "backend/cpu/layout.h"
#include "backend/cpu/transfer.h"

namespace treejit::cpu {
namespace {

class Machine {
 public:
  Machine(const BlockProgram& program, const kernel::Word* arguments, const Box& box,
          std::byte* scratch)
      : program_(&program),
        kernel_(&program.kernel),
        parameters_(arguments + program.kernel.buffers.size()),
        layout_(layoutOf(program, parameters_)),
        scratch_(scratch),
        registers_(reinterpret_cast<Block*>(scratch)),
        box_(box),
        position_(box.begin) {
    auto* numbers = reinterpret_cast<int64_t*>(scratch + layout_.strides);
    for (const kernel::Access& access : kernel_->accesses) {
      *numbers++ = arguments[access.buffer] +
                   (sizeOf(access.offset, parameters_) * byteSize(kernel_->buffers[access.buffer]));
      for (const Dim& stride : access.strides) *numbers++ = sizeOf(stride, parameters_);
    }
    fill(noRegister, program.widest, 0);
  }

  void run() {
    const int parallelCount = kernel_->parallelCount;
    const std::vector<int>& ends = program_->listEnds;
    measureRow();
    countLanes(0);
    runSteps(0, ends[0]);
    do {
      if (kernel_->splitTotal) measureRow();
      for (size_t list = 1; list < ends.size(); ++list) {
        if (list % 2 == 1) {
          countLanes(parallelCount);
          runSteps(ends[list - 1], ends[list]);
        } else if (rowLength_ > 0) {
          keptLanes_ = 0;
          do {
            countLanes(kernel_->axisCount());
            if (!runSteps(ends[list - 1], ends[list])) break;
            keptLanes_ += count_;
          } while (program_->stopsItself || advance(parallelCount, kernel_->axisCount()));
        }
      }
    } while (advance(0, parallelCount));
  }

 private:
  bool advance(int first, int last) {
    return box_.advance(position_, first, last, layout_.laneAxis, layout_.blockLanes);
  }

  void measureRow() {
    const int first = kernel_->parallelCount;
    if (kernel_->splitTotal) {
      const int64_t extent = kernel_->extents[first].constant();
      const int64_t left = sizeOf(*kernel_->splitTotal, parameters_) - (position_[0] * extent);
      box_.end[first] = static_cast<int32_t>(std::clamp<int64_t>(left, 0, extent));
    }
    rowLength_ = box_.count(first, kernel_->axisCount());
  }

  // Outside the loop along the lane axis, a block is one position.
  void countLanes(int openAxes) {
    const int axis = layout_.laneAxis;
    const bool isInside = axis < openAxes;
    count_ = isInside ? std::min(layout_.blockLanes, box_.end[axis] - position_[axis]) : 1;
    groups_ = (count_ + groupLanes - 1) / groupLanes;
  }

  // A register's own memory.
  [[nodiscard]] std::byte* memoryOf(int target, bool varies) const {
    return scratch_ + (varies ? layout_.blocks + (target * layout_.blockBytes)
                              : layout_.groups + (target * layout_.groupBytes));
  }
  // These two point a register at its own memory, and give that.
  std::byte* makeUniform(int target) {
    registers_[target] = {memoryOf(target, false), 0};
    return memoryOf(target, false);
  }
  std::byte* makeVarying(int target, int width) {
    registers_[target] = {memoryOf(target, true), ptrdiff_t{groupLanes} * width};
    return memoryOf(target, true);
  }

  void fill(int target, int width, uint64_t bits) { fillGroup_(makeUniform(target), width, bits); }

  void copy(int target, int source, int width) {
    if (target == source) return;
    const Block from = registers_[source];
    const bool varies = from.step != 0;
    std::memcpy(varies ? makeVarying(target, width) : makeUniform(target), from.data,
                size_t{groupLanes} * width * (varies ? groups_ : 1));
  }

  // False if a step ended the pass.
  bool runSteps(int begin, int end) {
    const BlockStep* last = program_->steps.data() + end;
    for (const BlockStep* step = program_->steps.data() + begin; step != last; ++step) {
      if (step->action == Action::Compute) [[likely]] {
        compute(*step);
      } else if (step->action == Action::Fold) {
        step += fold(step);
      } else if (step->action < Action::StopUnless) {
        perform(*step);
      } else if (isNowhere(registers_[step->sources[0]])) {
        if (step->action == Action::StopUnless) return false;
        step += step->immediate;
        copy(step->target, step->sources[2], step->width);
      }
    }
    return true;
  }

  void compute(const BlockStep& step) {
    const Block& a = registers_[step.sources[0]];
    const Block& b = registers_[step.sources[1]];
    const Block& c = registers_[step.sources[2]];
    const bool varies = (a.step | b.step | c.step) != 0;
    std::byte* result = memoryOf(step.target, varies);
    step.operation(result, a, b, c, varies ? groups_ : 1);
    registers_[step.target] = {result, varies ? groupLanes * step.width : 0};
  }

  [[nodiscard]] bool isNowhere(const Block& mask) const {
    const auto* lanes = reinterpret_cast<const uint8_t*>(mask.data);
    return std::accumulate(lanes, lanes + (mask.step == 0 ? 1 : count_), uint8_t{0},
                           [](uint8_t any, uint8_t lane) -> uint8_t { return any | lane; }) == 0;
  }

  // Gives the number of steps to skip: the fold of a row's only block needs no accumulating.
  int fold(const BlockStep* step) {
    if (layout_.laneAxis < kernel_->parallelCount) {
      copy(step->target, step->sources[0], step->width);
      return 0;
    }
    const int skipped = count_ == rowLength_ ? step->accumulatingSteps : 0;
    const int target = step[skipped].target;
    step->fold(memoryOf(target, false), registers_[step->sources[0]], count_, step->immediate);
    makeUniform(target);
    return skipped;
  }

  void perform(const BlockStep& step) {
    const Block& source = registers_[step.sources[0]];
    switch (step.action) {
      case Action::Fill: fill(step.target, step.width, step.immediate); break;
      case Action::Parameter: fill(step.target, step.width, parameters_[step.immediate]); break;
      case Action::Index: index(step); break;
      case Action::Copy: copy(step.target, step.sources[0], step.width); break;
      case Action::Store:
        storeLanes(registers_[step.sources[1]], step.element, locate(step), step.accumulates);
        break;
      case Action::Keep:
        storeLanes(source, step.width == 1 ? DType::Bool : wordOf(step.width),
                   {addressOf(keptLanes(step)), 1, nullptr, count_}, false);
        break;
      case Action::Reload:
        registers_[step.target] = {keptLanes(step), ptrdiff_t{groupLanes} * step.width};
        break;
      default: load(step);
    }
  }

  static DType wordOf(int width) { return width == 4 ? DType::UInt32 : DType::UInt64; }

  [[nodiscard]] std::byte* keptLanes(const BlockStep& step) const {
    return scratch_ + layout_.keptRows + (step.immediate * layout_.keptRowBytes) +
           (keptLanes_ * step.width);
  }

  void index(const BlockStep& step) {
    const auto axis = static_cast<int>(step.immediate);
    const auto first = static_cast<uint32_t>(position_[axis]);
    if (axis != layout_.laneAxis) {
      fill(step.target, step.width, first);
      return;
    }
    auto* lanes = reinterpret_cast<uint32_t*>(makeVarying(step.target, step.width));
    std::iota(lanes, lanes + (ptrdiff_t{groups_} * groupLanes), first);
  }

  [[nodiscard]] Lanes locate(const BlockStep& step) const {
    const Block& offsets = registers_[step.sources[0]];
    const int axisCount = kernel_->axisCount();
    const int64_t* numbers = reinterpret_cast<const int64_t*>(scratch_ + layout_.strides) +
                             (step.immediate * (axisCount + 1));
    const auto* offsetLanes = reinterpret_cast<const int32_t*>(offsets.data);
    int64_t index = offsets.step == 0 ? *offsetLanes : 0;
    for (int axis = 0; axis < axisCount; ++axis) index += numbers[axis + 1] * position_[axis];
    return {numbers[0] + (index * step.elementBytes),
            static_cast<ptrdiff_t>(numbers[layout_.laneAxis + 1]),
            offsets.step == 0 ? nullptr : offsetLanes, count_};
  }

  void load(const BlockStep& step) {
    if (rowLength_ == 0 && step.action == Action::RowLoad) {
      fill(step.target, step.width, 0);
      return;
    }
    Lanes lanes = locate(step);
    if (lanes.offsets == nullptr && lanes.stride == 0) {
      lanes.count = 1;
      std::byte* group = makeUniform(step.target);
      loadLanes(group, step.element, lanes);
      uint64_t bits = 0;
      std::memcpy(&bits, group, sizeof bits);
      fillGroup_(group, step.width, bits);
    } else if (lanes.offsets == nullptr && lanes.stride == 1 && step.elementBytes == step.width &&
               count_ % groupLanes == 0) {
      registers_[step.target] = {pointerTo<std::byte>(lanes.address),
                                 ptrdiff_t{groupLanes} * step.width};
    } else {
      std::byte* block = makeVarying(step.target, step.width);
      // Stale bits in the idle lanes could be subnormal, and slow.
      fillGroup_(block + (size_t{groupLanes} * (groups_ - 1) * step.width), step.width, 0);
      loadLanes(block, step.element, lanes);
    }
  }

  const BlockProgram* program_;
  const kernel::Kernel* kernel_;
  const kernel::Word* parameters_;
  Fill fillGroup_ = findFill();
  Layout layout_;
  std::byte* scratch_;
  Block* registers_;
  Box box_;
  Position position_;
  int64_t rowLength_ = 0;
  // Of the block at hand.
  int count_ = 1;
  int groups_ = 1;
  // How many lanes this pass has covered.
  size_t keptLanes_ = 0;
};

}  // namespace

void runBlocks(const BlockProgram& program, const kernel::Word* arguments, const Box& box,
               std::byte* scratch) {
  if (box.count(0, program.kernel.parallelCount) == 0) return;
  Machine(program, arguments, box, scratch).run();
}

}  // namespace treejit::cpu
