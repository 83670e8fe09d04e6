#include "backend/wasm/loops.h"

#include <algorithm>
#include <vector>

#include "backend/wasm/accumulator.h"
#include "backend/wasm/body.h"
#include "backend/wasm/bulk.h"
#include "backend/wasm/recurrence.h"
#include "backend/wasm/sinks.h"
#include "backend/wasm/sweep.h"
#include "kernel/expand_math.h"

namespace treejit::wasm {
namespace {

using kernel::Kernel;
using kernel::Stage;
using kernel::ValueId;

// One pass over the row.
struct Pass {
  const Stage* stage;
  Stepping stepping;
  std::vector<Accumulator> accumulators;
  Blocking blocking;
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

  void emitParallel(int axis) {
    const std::vector<Stage>& stages = schedule_.stages;
    if (axis < kernel_.parallelCount) {
      emitValues(body_, stages.empty() ? schedule_.after : stages[0].before, axis);
      const Stepping stepping = axis == vectorAxis_ ? parallelStepping_ : Stepping{};
      const int32_t bulkLength = axis == vectorAxis_ ? shortestBulkRun(kernel_) : 0;
      if (bulkLength > 0) beginBulkChoice(axis, bulkLength);
      sweep(code_, rangeOf(axis), stepping, [&](Scalar position, Lanes lanes) {
        body_.enter(axis, position, lanes);
        if (axis == 0 && kernel_.splitTotal) cutPiece(position);
        emitParallel(axis + 1);
        body_.leave(axis);
      });
      if (bulkLength > 0) code_.end();
      return;
    }
    for (const Stage& stage : stages) {
      emitValues(body_, stage.before, axis);
      if (kernel_.kind == kernel::Kind::Recurrence) {
        emitTurns(arithmetic_, body_, kernel_, stage, rangeOf(1), [&](Scalar, Lanes) {
          Pass pass{&stage};
          emitRowValues(pass, 2);
        });
      } else {
        emitPass(stage);
      }
    }
    emitValues(body_, schedule_.after, axis, sinksOf(kernel_, bundles_, schedule_.stores));
  }

  // Leaves open the branch for shorter runs.
  void beginBulkChoice(int axis, int32_t shortest) {
    const Range range = rangeOf(axis);
    const Local length = code_.integer(Op::I32Sub, range.end, range.begin);
    code_.beginIf(Op::I32LeS, shortest, length);
    addresses_.enter(axis, range.begin);
    emitBulkRun(code_, addresses_, kernel_, length);
    addresses_.leave();
    code_.emit(Op::Else);
  }

  void cutPiece(Scalar piece) {
    const int64_t length = kernel_.extents[kernel_.parallelCount].constant();
    extents_[kernel_.parallelCount] =
        code_.copy(code_.minimum(length, code_.add(splitTotal_, code_.multiply(piece, -length))));
  }

  void emitPass(const Stage& stage) {
    Pass pass{&stage};
    if (isAlongRow_) {
      LoopContent content{stage.row, stage.reductions, stage.stores};
      content.values.insert(content.values.end(), stage.reloads.begin(), stage.reloads.end());
      pass.stepping = chooseStepping(kernel_, schedule_, content);
    }
    pass.blocking = chooseBlocking(kernel_, stage, pass.stepping);
    for (const ValueId reduction : stage.reductions) {
      pass.accumulators.emplace_back(arithmetic_, kernel_.body[reduction],
                                     isAlongRow_ ? 0 : body_.lanes().count,
                                     pass.blocking.axis >= 0);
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
    if (axis != pass.blocking.axis) {
      sweep(code_, range, stepping, emitStep);
      return;
    }
    const Local start = code_.copy(0);
    code_.repeat(start, range.end, pass.blocking.length, [&] {
      const Local left = code_.integer(Op::I32Sub, range.end, start);
      const Scalar end = code_.add(start, code_.minimum(left, pass.blocking.length));
      sweep(code_, {start, end, range.wholeLength}, stepping, emitStep);
      for (Accumulator& accumulator : pass.accumulators) accumulator.endBlock();
    });
  }

  void emitRowValues(Pass& pass, int depth) {
    const Stage& stage = *pass.stage;
    std::vector<Sink> sinks;
    if (depth == kernel_.axisCount()) {
      sinks = sinksOf(kernel_, bundles_, stage.stores);
      for (int number = 0; number < std::ssize(pass.accumulators); ++number) {
        const ValueId term = kernel_.body[stage.reductions[number]].operands[0];
        sinks.push_back({term, Sink::Kind::Accumulate, number});
      }
    }
    for (const ValueId value : stage.reloads) {
      if (body_.depthOf(value) == depth) body_.reload(value);
    }
    for (const ValueId value : stage.row) {
      if (schedule_.values[value].kept && body_.depthOf(value) == depth) {
        sinks.push_back({value, Sink::Kind::Keep, 0});
      }
    }
    emitValues(body_, stage.row, depth, std::move(sinks), pass.accumulators);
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
  using kernel::Rounding;
  Kernel expanded =
      kernel::expandMath(kernel, features.relaxedSimd ? Rounding::Exact : Rounding::Unfused);
  // Pieces differ in length, so they cannot be lanes.
  if (expanded.splitTotal && expanded.vectorAxis == 0)
    expanded.vectorAxis = expanded.axisCount() - 1;
  return LoopNest(expanded, features).emit();
}

}  // namespace treejit::wasm
