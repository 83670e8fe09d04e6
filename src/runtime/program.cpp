#include "runtime/program.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "base/checked.h"
#include "compile/plan_memory.h"
#include "runtime/bound_call.h"

namespace treejit {
namespace {

constexpr size_t scratchAlignment = 64;
// Engines swap in optimised code only between calls, so the first runs go piece by piece.
constexpr int runsInPieces = 3;

// Whether the kernel has any position to run at.
bool hasWork(const kernel::Kernel& kernel, std::span<const kernel::Word> parameters) {
  bool isEmpty = false;
  for (int axis = 0; axis < kernel.axisCount(); ++axis) {
    const int64_t extent = kernel.extents[axis].evaluate(parameters);
    checkExtent(extent);
    isEmpty |= extent == 0 && (axis < kernel.parallelCount || kernel.kind == kernel::Kind::Routine);
  }
  return !isEmpty;
}

}  // namespace

Program::Program(std::shared_ptr<const Plan> compiled, Backend backend)
    : plan(std::move(compiled)), executables(backend(plan->kernels)) {
  for (const Step& step : plan->steps) {
    for (const auto& region : step.regions) {
      regions.push_back(std::make_shared<const Program>(region, backend));
    }
  }
}

BoundProgram::BoundProgram(std::shared_ptr<const Program> program, std::span<const int64_t> symbols)
    : program_(std::move(program)) {
  const Plan& plan = *program_->plan;
  const MemoryLayout layout = planMemory(plan, symbols);
  std::span<const std::shared_ptr<const Program>> regions = program_->regions;
  int64_t scratchBytes = 0;
  std::vector<kernel::Word> parameters;
  for (const Step& step : plan.steps) {
    Launch launch{.firstAddress = static_cast<uint32_t>(addresses_.size()),
                  .addressCount = static_cast<uint32_t>(step.buffers.size()),
                  .firstWord = static_cast<uint32_t>(words_.size())};
    if (step.kind == StepKind::Kernel) {
      const kernel::Kernel& kernel = plan.kernels[step.kernel];
      parameters.clear();
      for (const Dim& parameter : step.parameters)
        parameters.push_back(parameter.evaluate(symbols));
      if (!hasWork(kernel, parameters)) continue;
      launch.executable = program_->executables[step.kernel].get();
      launch.division = divideKernel(kernel, *launch.executable, parameters);
      scratchBytes = std::max(scratchBytes, static_cast<int64_t>(launch.division.scratchBytes));
      words_.resize(words_.size() + step.buffers.size());
      words_.insert(words_.end(), parameters.begin(), parameters.end());
    } else {
      calls_.push_back(
          std::make_shared<BoundCall>(step, regions.first(step.regions.size()), symbols));
      regions = regions.subspan(step.regions.size());
      launch.call = calls_.back().get();
      scratchBytes = std::max(scratchBytes, launch.call->scratchBytes());
    }
    launches_.push_back(launch);
    for (const int buffer : step.buffers) {
      const bool isTensor = buffer < plan.inputCount + plan.outputCount;
      addresses_.push_back(
          {static_cast<size_t>(isTensor ? buffer : layout.offsets[buffer]), isTensor});
    }
  }

  const int64_t total =
      layout.arenaBytes + (scratchBytes == 0 ? 0 : scratchBytes + int64_t{scratchAlignment});
  if (std::cmp_greater(total, std::numeric_limits<size_t>::max())) {
    fail(ErrorKind::Limit, "this call needs ", total,
         " bytes for intermediate results, more than the address space holds. Work in batches.");
  }
  scratchOffset_ = static_cast<size_t>(layout.arenaBytes);
  workspaceBytes_ = static_cast<size_t>(total);
}

void BoundProgram::run(std::byte* const* tensors, std::byte* workspace, const Host* host) {
  const size_t padding =
      (0 - (reinterpret_cast<uintptr_t>(workspace) + scratchOffset_)) % scratchAlignment;
  std::byte* scratch =
      scratchOffset_ == workspaceBytes_ ? nullptr : workspace + scratchOffset_ + padding;
  const bool inPieces = runs_ < runsInPieces;
  if (inPieces) ++runs_;

  for (const Launch& launch : launches_) {
    const auto addressOf = [&](uint32_t slot) {
      const Address& address = addresses_[launch.firstAddress + slot];
      return address.isTensor ? tensors[address.source] : workspace + address.source;
    };
    if (launch.call != nullptr) {
      auto** buffers = reinterpret_cast<std::byte**>(scratch);
      for (uint32_t slot = 0; slot < launch.addressCount; ++slot) buffers[slot] = addressOf(slot);
      launch.call->run(scratch, host);
      continue;
    }
    kernel::Word* arguments = &words_[launch.firstWord];
    for (uint32_t slot = 0; slot < launch.addressCount; ++slot) {
      arguments[slot] = static_cast<kernel::Word>(reinterpret_cast<uintptr_t>(addressOf(slot)));
    }
    if (inPieces || launch.division.mostThreads > 1) {
      runDivided(*launch.executable, arguments, launch.division, scratch, inPieces);
    } else {
      launch.executable->run(arguments, 0, launch.division.extent, scratch);
    }
  }
}

}  // namespace treejit
