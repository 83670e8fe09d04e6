#include "backend/wasm/loops.h"

#include <algorithm>
#include <bit>
#include <vector>

#include "backend/wasm/accumulator.h"
#include "backend/wasm/body.h"
#include "backend/wasm/recurrence.h"
#include "backend/wasm/sweep.h"
#include "kernel/expand_math.h"

namespace treejit::wasm {
namespace {

using kernel::Kernel;

using kernel::Stage;
using kernel::ValueId;

// How many terms a float sum takes in one chain before it is carried over to its total.
constexpr int float32ChainLength = 32;
constexpr int float64ChainLength = 256;

// What is done with a value at each position.
struct Sink {
  enum class Kind : uint8_t { Accumulate, Store, Keep };
  // It runs as soon as this value is known, which frees the value's registers.
  ValueId after;
  Kind kind;
  int number;
};

// One pass over the row.
struct Pass {
  const Stage* stage;
  Stepping stepping;
  std::vector<Accumulator> accumulators;
  // The axis that is cut into blocks for the sake of float sums, or -1.
  int blockAxis = -1;
  int64_t blockLength = 0;
};

class LoopNest {
 public:
  LoopNest(const Kernel& kernel, Features features)
      : kernel_(kernel),
        schedule_(kernel::scheduleKernel(kernel)),
        vectorAxis_(kernel.kind == kernel::Kind::Recurrence ? -1 : kernel.vectorAxis),
        bundles_(kernel, schedule_, vectorAxis_),
        isAlongRow_(vectorAxis_ >= kernel.parallelCount),
        parallelStepping_(isAlongRow_ || vectorAxis_ < 0 ? Stepping{} : stepAllStages()),
        code_(4),
        arithmetic_(code_, features),
        addresses_(code_, kernel, schedule_, vectorAxis_, parallelStepping_.wide),
        body_(arithmetic_, addresses_, kernel, schedule_, bundles_, vectorAxis_) {}

  LoopFunction emit() {
    readExtents();
    emitParallel(0);
    LoopFunction result{code_.finish()};
    for (size_t value = 0; value < kernel_.body.size(); ++value) {
      if (!schedule_.values[value].kept) continue;
      result.scratchPerPosition += byteSize(kernel_.body[value].type) * parallelStepping_.wide;
    }
    return result;
  }

 private:
  [[nodiscard]] Stepping stepAllStages() const {
    LoopContent content{schedule_.after, {}, schedule_.stores};
    const auto append = [](std::vector<int>& to, const std::vector<int>& from) {
      to.insert(to.end(), from.begin(), from.end());
    };
    for (const Stage& stage : schedule_.stages) {
      append(content.values, stage.before);
      append(content.values, stage.row);
      append(content.reductions, stage.reductions);
      append(content.stores, stage.stores);
    }
    return chooseStepping(kernel_, schedule_, content);
  }

  // How many loops are open where the value is computed.
  [[nodiscard]] int depthOf(ValueId value) const {
    const kernel::Placement& placement = schedule_.values[value];
    return std::max<int>(std::bit_width(placement.axes),
                         placement.stage > 0 ? kernel_.parallelCount : 0);
  }

  void readExtents() {
    for (int axis = 0; axis < kernel_.axisCount(); ++axis) {
      const Scalar extent = addresses_.size(kernel_.extents[axis]);
      extents_.push_back(extent);
      if (extent.isConstant() && extent.number() > 0) continue;
      if (axis < kernel_.parallelCount) {
        code_.branchIf(Op::I32LeS, extent, 0);
      } else if (vectorAxis_ >= 0) {
        noteRowExtent(extent);
      }
    }
    if (kernel_.splitTotal) {
      splitTotal_ = addresses_.size(*kernel_.splitTotal);
      noteRowExtent(splitTotal_);
    }
    if (shortestRowExtent_ != Local::None) body_.guardRowLoads(shortestRowExtent_);
  }

  void noteRowExtent(Scalar extent) {
    shortestRowExtent_ = code_.copy(
        shortestRowExtent_ == Local::None ? extent : code_.minimum(shortestRowExtent_, extent));
  }

  [[nodiscard]] Range rangeOf(int axis) const {
    if (axis == 0 && extents_[0] != 1) return {beginLocal, endLocal};
    Range range{0, extents_[axis]};
    if (range.end.isConstant()) range.wholeLength = range.end.number();
    return range;
  }

  // Computes those of the values that belong at this depth, each followed by its sinks.
  void emitValues(const std::vector<ValueId>& values, int depth, std::vector<Sink> sinks = {},
                  Pass* pass = nullptr) {
    // Ties keep the order of the kernel's stores.
    const auto isLater = [](const Sink& left, const Sink& right) {
      return left.after != right.after ? left.after > right.after : left.number > right.number;
    };
    std::ranges::make_heap(sinks, isLater);
    const auto drainBefore = [&](ValueId limit) {
      for (; !sinks.empty() && sinks.front().after < limit; sinks.pop_back()) {
        const Sink sink = sinks.front();
        std::ranges::pop_heap(sinks, isLater);
        if (sink.kind == Sink::Kind::Store) body_.store(sink.number);
        if (sink.kind == Sink::Kind::Keep) body_.keep(sink.after);
        if (sink.kind == Sink::Kind::Accumulate) {
          pass->accumulators[sink.number].add(body_[sink.after], body_.lanes());
        }
      }
    };
    for (const ValueId value : values) {
      if (depthOf(value) != depth) continue;
      drainBefore(value);
      body_.compute(value);
    }
    drainBefore(INT32_MAX);
  }

  [[nodiscard]] std::vector<Sink> sinksOf(const std::vector<int>& stores) const {
    std::vector<Sink> sinks;
    for (const int number : stores) {
      const kernel::Store& store = kernel_.stores[number];
      ValueId after = std::max(store.value, store.offset);
      for (const int member : bundles_.ofStore[number])
        after = std::max(after, kernel_.stores[member].value);
      if (kernel_.kind == kernel::Kind::Scatter) after = static_cast<ValueId>(kernel_.body.size());
      sinks.push_back({after, Sink::Kind::Store, number});
    }
    return sinks;
  }

  void emitParallel(int axis) {
    const std::vector<Stage>& stages = schedule_.stages;
    if (axis < kernel_.parallelCount) {
      emitValues(stages.empty() ? schedule_.after : stages[0].before, axis);
      const Stepping stepping = axis == vectorAxis_ ? parallelStepping_ : Stepping{};
      sweep(code_, rangeOf(axis), stepping, [&](Scalar position, Lanes lanes) {
        body_.enter(axis, position, lanes);
        if (axis == 0 && kernel_.splitTotal) cutPiece(position);
        emitParallel(axis + 1);
        body_.leave(axis);
      });
      return;
    }
    for (const Stage& stage : stages) {
      emitValues(stage.before, axis);
      if (kernel_.kind == kernel::Kind::Recurrence) {
        emitTurns(arithmetic_, body_, kernel_, stage, rangeOf(1), [&](Scalar, Lanes) {
          Pass pass{&stage};
          emitRowValues(pass, 2);
        });
      } else {
        emitPass(stage);
      }
    }
    emitValues(schedule_.after, axis, sinksOf(schedule_.stores));
  }

  void cutPiece(Scalar piece) {
    const int64_t length = kernel_.extents[kernel_.parallelCount].constant();
    extents_[kernel_.parallelCount] =
        code_.copy(code_.minimum(length, code_.add(splitTotal_, code_.multiply(piece, -length))));
  }

  // Cuts the innermost axis at which a sum's chain would grow too long.
  void planBlocks(Pass& pass) const {
    int64_t steps = 0;
    for (const ValueId reduction : pass.stage->reductions) {
      const kernel::Instruction& reduce = kernel_.body[reduction];
      if (!isFloatSum(reduce) || steps == float32ChainLength) continue;
      steps = isWide(reduce.type) ? float64ChainLength : float32ChainLength;
    }
    for (int axis = kernel_.axisCount(); steps > 0 && axis-- > kernel_.parallelCount;) {
      const int lanes = axis == vectorAxis_ ? pass.stepping.wide : 1;
      const Dim& extent = kernel_.extents[axis];
      if (!extent.isConstant() || extent.constant() > steps * lanes) {
        pass.blockAxis = axis;
        pass.blockLength = steps * lanes;
        return;
      }
      steps /= std::max<int64_t>((extent.constant() + lanes - 1) / lanes, 1);
    }
  }

  void emitPass(const Stage& stage) {
    Pass pass{&stage};
    if (isAlongRow_) {
      LoopContent content{stage.row, stage.reductions, stage.stores};
      content.values.insert(content.values.end(), stage.reloads.begin(), stage.reloads.end());
      pass.stepping = chooseStepping(kernel_, schedule_, content);
    }
    planBlocks(pass);
    for (const ValueId reduction : stage.reductions) {
      pass.accumulators.emplace_back(arithmetic_, kernel_.body[reduction],
                                     isAlongRow_ ? 0 : body_.lanes().count, pass.blockAxis >= 0);
    }
    if (shortestRowExtent_ != Local::None) code_.beginIf(Op::I32GtS, shortestRowExtent_, 0);
    emitRow(pass, kernel_.parallelCount);
    if (shortestRowExtent_ != Local::None) code_.end();
    for (size_t number = 0; number < stage.reductions.size(); ++number) {
      body_[stage.reductions[number]] = pass.accumulators[number].finish();
    }
  }

  void emitRow(Pass& pass, int axis) {
    const auto emitStep = [&](Scalar position, Lanes lanes) {
      body_.enter(axis, position, lanes);
      emitRowValues(pass, axis + 1);
      if (axis + 1 < kernel_.axisCount()) emitRow(pass, axis + 1);
      body_.leave(axis);
    };
    const Stepping stepping = axis == vectorAxis_ ? pass.stepping : Stepping{};
    const Range range = rangeOf(axis);
    if (axis != pass.blockAxis) {
      sweep(code_, range, stepping, emitStep);
      return;
    }
    const Local start = code_.copy(0);
    code_.repeat(start, range.end, pass.blockLength, [&] {
      const Local left = code_.integer(Op::I32Sub, range.end, start);
      const Scalar end = code_.add(start, code_.minimum(left, pass.blockLength));
      sweep(code_, {start, end, range.wholeLength}, stepping, emitStep);
      for (Accumulator& accumulator : pass.accumulators) accumulator.endBlock();
    });
  }

  void emitRowValues(Pass& pass, int depth) {
    const Stage& stage = *pass.stage;
    std::vector<Sink> sinks;
    if (depth == kernel_.axisCount()) {
      sinks = sinksOf(stage.stores);
      for (int number = 0; number < std::ssize(pass.accumulators); ++number) {
        const ValueId term = kernel_.body[stage.reductions[number]].operands[0];
        sinks.push_back({term, Sink::Kind::Accumulate, number});
      }
    }
    for (const ValueId value : stage.reloads) {
      if (depthOf(value) == depth) body_.reload(value);
    }
    for (const ValueId value : stage.row) {
      if (schedule_.values[value].kept && depthOf(value) == depth) {
        sinks.push_back({value, Sink::Kind::Keep, 0});
      }
    }
    emitValues(stage.row, depth, std::move(sinks), &pass);
  }

  const Kernel& kernel_;
  kernel::Schedule schedule_;
  int vectorAxis_;
  Bundles bundles_;
  bool isAlongRow_;
  Stepping parallelStepping_;
  Assembler code_;
  Arithmetic arithmetic_;
  Addresses addresses_;
  Body body_;
  std::vector<Scalar> extents_;
  Scalar splitTotal_;
  // Set if the row may be empty.
  Local shortestRowExtent_ = Local::None;
};

}  // namespace

LoopFunction emitLoops(const Kernel& kernel, Features features) {
  Kernel expanded = kernel::expandMath(kernel);
  // Pieces differ in length, so they cannot be lanes.
  if (expanded.splitTotal && expanded.vectorAxis == 0)
    expanded.vectorAxis = expanded.axisCount() - 1;
  return LoopNest(expanded, features).emit();
}

}  // namespace treejit::wasm
