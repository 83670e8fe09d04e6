#include "backend/wgsl/program.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "backend/wgsl/launchers.h"

namespace treejit::wgsl {
namespace {

using kernel::Kernel;
using kernel::Kind;
using kernel::Routine;

// For a plan and each of its regions, a launcher for each kernel.
using Launchers = std::unordered_map<const Plan*, std::vector<Launcher>>;

Launcher compileKernel(const Kernel& kernel, Library& library) {
  switch (kernel.routine) {
    case Routine::Sort:
    case Routine::ArgSort: return compileSort(kernel, library);
    case Routine::RunningSum:
    case Routine::RunningProduct: return compileRunningTotal(kernel, library);
    case Routine::Cholesky: return compileCholesky(library);
    case Routine::Solve: return compileSolve(library);
    case Routine::None: break;
  }
  if (kernel.kind == Kind::Matmul) return compileMatmul(kernel, library);
  if (kernel.kind == Kind::Recurrence) return compileRecurrence(kernel, library);
  return kernel.reduceAxes() == 0 ? compileElementwise(kernel, library)
                                  : compileReduction(kernel, library);
}

void compilePlan(const Plan& plan, Library& library, Launchers& launchers) {
  if (!launchers.try_emplace(&plan).second) return;
  for (const Kernel& kernel : plan.kernels) {
    launchers[&plan].push_back(compileKernel(kernel, library));
  }
  for (const Step& step : plan.steps) {
    for (const auto& region : step.regions) compilePlan(*region, library, launchers);
  }
}

// Walks a plan as the CPU would run it, and records dispatches instead.
class Binder {
 public:
  Binder(const Launchers& launchers, Recorder& recorder, std::span<const int64_t> symbols)
      : launchers_(&launchers), recorder_(&recorder), symbols_(symbols) {}

  [[nodiscard]] int64_t bytesOf(const PlanBuffer& buffer) const {
    return checkedByteCount(buffer.dtype, buffer.count.evaluate(symbols_));
  }

  // `places` has the plan's inputs and outputs.
  void recordPlan(const Plan& plan, std::vector<Place> places) {
    const auto tensorCount = std::ssize(places);
    places.resize(plan.buffers.size(), {.buffer = -1});
    for (int number = 0; number < std::ssize(plan.steps); ++number) {
      const Step& step = plan.steps[number];
      Call call;
      for (const int buffer : step.buffers) {
        Place& place = places[buffer];
        if (place.buffer < 0) place = recorder_->take(bytesOf(plan.buffers[buffer]));
        call.buffers.push_back(place);
      }
      for (const Dim& size : step.parameters) call.parameters.push_back(size.evaluate(symbols_));
      recordStep(plan, step, call);
      for (const int buffer : step.buffers) {
        const bool ends = buffer >= tensorCount && plan.buffers[buffer].lastStep == number;
        if (ends && places[buffer].buffer >= 0) {
          recorder_->give(std::exchange(places[buffer], {.buffer = -1}));
        }
      }
    }
  }

 private:
  void recordStep(const Plan& plan, const Step& step, Call& call) {
    if (step.kind == StepKind::Scan) return recordScan(step, call);
    if (step.kind == StepKind::Host) return recordDelivery(step, call);
    const Kernel& kernel = plan.kernels[step.kernel];
    for (const Dim& extent : kernel.extents) {
      const bool isParallel = std::ssize(call.extents) < kernel.parallelCount;
      call.extents.push_back(extent.evaluate(call.parameters));
      if (call.extents.back() == 0 && (isParallel || kernel.kind == Kind::Routine)) return;
    }
    launchers_->at(&plan)[step.kernel](*recorder_, call);
  }

  void recordDelivery(const Step& step, const Call& call) {
    LaunchList& list = recorder_->list();
    if (list.mailbox < 0) list.mailbox = recorder_->reserve(0).buffer;
    Delivery delivery{.callback = step.callback, .shapes = call.parameters};
    for (int slot = 0; slot < std::ssize(call.buffers); ++slot) {
      const Place letter = recorder_->extend(list.mailbox, call.buffers[slot].bytes);
      if (slot < step.operandCount) recorder_->copy(call.buffers[slot], letter);
      delivery.offsets.push_back(letter.offset);
    }
    list.deliveries.push_back(std::move(delivery));
  }

  void recordRegion(const Plan& region, std::vector<Place> tensors,
                    std::span<const Place> results) {
    // Outputs are numbered in the order of the results that first name them.
    std::vector<size_t> copied;
    for (size_t result = 0; result < results.size(); ++result) {
      if (region.results[result] == std::ssize(tensors)) {
        tensors.push_back(results[result]);
      } else {
        copied.push_back(result);
      }
    }
    recordPlan(region, tensors);
    for (const size_t result : copied) {
      recorder_->copy(tensors[region.results[result]], results[result]);
    }
  }

  void recordScan(const Step& step, const Call& call) {
    const std::span<const Place> operands = std::span(call.buffers).first(step.operandCount);
    const std::span<const Place> finals = std::span(call.buffers).subspan(step.operandCount);
    const int64_t length = call.parameters[0];
    std::vector<Place> spares;
    for (const Place& carry : finals.first(step.carryCount)) {
      if (length == 0) recorder_->copy(operands[spares.size()], carry);
      spares.push_back(recorder_->take(carry.bytes));
    }
    std::vector<Place> inputs(operands.begin(), operands.end());
    for (int64_t turn = 0; turn < length; ++turn) {
      const auto elementOf = [&](const Place& sequence) {
        const int64_t bytes = sequence.bytes / length;
        const int64_t position = step.backwards ? length - 1 - turn : turn;
        return Place{sequence.buffer, sequence.offset + (position * bytes), bytes};
      };
      for (int input = step.carryCount; input < step.carryCount + step.sequenceCount; ++input) {
        inputs[input] = elementOf(operands[input]);
      }
      // Carries alternate between two buffers, so that the last turn writes the scan's results.
      std::vector<Place> results = spares;
      if ((length - turn) % 2 != 0) std::copy_n(finals.begin(), step.carryCount, results.begin());
      for (const Place& stack : finals.subspan(step.carryCount))
        results.push_back(elementOf(stack));
      recordRegion(*step.regions[0], inputs, results);
      std::copy_n(results.begin(), step.carryCount, inputs.begin());
    }
    for (const Place& spare : spares) recorder_->give(spare);
  }

  const Launchers* launchers_;
  Recorder* recorder_;
  std::span<const int64_t> symbols_;
};

}  // namespace

struct Program::Compiled {
  Plan plan;
  Library library;
  Launchers launchers;
  CopyPasses copies;
};

Program::Program(Plan plan, const Limits& limits) {
  requireSupport(plan, limits);
  auto compiled = std::make_shared<Compiled>();
  compiled->plan = std::move(plan);
  compiled->library.limits = limits;
  compilePlan(compiled->plan, compiled->library, compiled->launchers);
  compiled->copies = writeCopyPasses(compiled->library);
  compiled_ = std::move(compiled);
}

const Plan& Program::plan() const { return compiled_->plan; }

const std::vector<Shader>& Program::shaders() const { return compiled_->library.shaders; }

LaunchList Program::bind(std::span<const int64_t> symbols) const {
  const Plan& plan = compiled_->plan;
  Recorder recorder(compiled_->library.limits, compiled_->copies);
  Binder binder(compiled_->launchers, recorder, symbols);
  std::vector<Place> tensors;
  for (const PlanBuffer& buffer :
       std::span(plan.buffers).first(plan.inputCount + plan.outputCount)) {
    tensors.push_back(recorder.reserve(binder.bytesOf(buffer)));
  }
  binder.recordPlan(plan, std::move(tensors));
  return std::move(recorder).finish();
}

}  // namespace treejit::wgsl
