#include "runtime/program.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "base/checked.h"
#include "compile/plan_memory.h"

namespace treejit {
namespace {

constexpr size_t scratchAlignment = 64;
// Instructions in a piece of work: some tens of microseconds once optimised.
constexpr int64_t pieceWork = 1 << 20;
// A multiple of every vector width.
constexpr int64_t grainMultiple = 64;
// Engines swap in optimised code only between calls, so the first runs go piece by piece.
constexpr int runsInPieces = 3;

int32_t grainOf(const kernel::Kernel& kernel, std::span<const kernel::Word> parameters) {
  // Each range of a matmul packs its second factor again, and its tiles are calls of their own.
  if (kernel.kind == kernel::Kind::Matmul) return std::numeric_limits<int32_t>::max();
  auto work = static_cast<double>(kernel.body.size() + 1);
  for (int axis = 1; axis < kernel.axisCount(); ++axis) {
    work *= static_cast<double>(kernel.extents[axis].evaluate(parameters));
  }
  const auto grain = static_cast<int64_t>(pieceWork / std::max(work, 1.0)) + 1;
  return static_cast<int32_t>(kernel.vectorAxis == 0 ? roundUp(grain, grainMultiple) : grain);
}

// Whether the kernel has any position to run at.
bool hasWork(const kernel::Kernel& kernel, std::span<const kernel::Word> parameters) {
  bool isEmpty = false;
  for (int axis = 0; axis < kernel.axisCount(); ++axis) {
    const int64_t extent = kernel.extents[axis].evaluate(parameters);
    if (extent > std::numeric_limits<int32_t>::max()) {
      fail(ErrorKind::Limit, "an operation spans ", extent,
           " elements, and the limit is 2^31 - 1. Work in batches.");
    }
    isEmpty |= extent == 0 && (axis < kernel.parallelCount || kernel.kind == kernel::Kind::Routine);
  }
  return !isEmpty;
}

}  // namespace

Program::Program(Plan compiled, Backend backend)
    : plan(std::move(compiled)), executables(backend(plan.kernels)) {}

BoundProgram::BoundProgram(std::shared_ptr<const Program> program, std::span<const int64_t> symbols)
    : program_(std::move(program)) {
  const Plan& plan = program_->plan;
  const MemoryLayout layout = planMemory(plan, symbols);
  size_t scratchBytes = 0;
  std::vector<kernel::Word> parameters;
  for (const Step& step : plan.steps) {
    const kernel::Kernel& kernel = plan.kernels[step.kernel];
    parameters.clear();
    for (const Dim& parameter : step.parameters) parameters.push_back(parameter.evaluate(symbols));
    if (!hasWork(kernel, parameters)) continue;

    const Executable* executable = program_->executables[step.kernel].get();
    scratchBytes = std::max(scratchBytes, executable->scratchBytes(parameters));
    launches_.push_back({executable, static_cast<uint32_t>(words_.size()),
                         static_cast<int32_t>(kernel.extents[0].evaluate(parameters)),
                         grainOf(kernel, parameters)});
    for (const int buffer : step.buffers) {
      const auto word = static_cast<uint32_t>(words_.size());
      words_.push_back(0);
      if (buffer < plan.inputCount + plan.outputCount) {
        tensorAddresses_.push_back({word, static_cast<size_t>(buffer)});
      } else {
        workspaceAddresses_.push_back({word, static_cast<size_t>(layout.offsets[buffer])});
      }
    }
    words_.insert(words_.end(), parameters.begin(), parameters.end());
  }

  const int64_t total =
      layout.arenaBytes +
      (scratchBytes == 0 ? 0 : static_cast<int64_t>(scratchBytes) + int64_t{scratchAlignment});
  if (std::cmp_greater(total, std::numeric_limits<size_t>::max())) {
    fail(ErrorKind::Limit, "this call needs ", total,
         " bytes for intermediate results, more than the address space holds. Work in batches.");
  }
  scratchOffset_ = static_cast<size_t>(layout.arenaBytes);
  workspaceBytes_ = static_cast<size_t>(total);
}

void BoundProgram::run(std::byte* const* tensors, std::byte* workspace) {
  const auto base = reinterpret_cast<uintptr_t>(workspace);
  for (const Address& address : tensorAddresses_) {
    words_[address.word] =
        static_cast<kernel::Word>(reinterpret_cast<uintptr_t>(tensors[address.source]));
  }
  for (const Address& address : workspaceAddresses_) {
    words_[address.word] = static_cast<kernel::Word>(base + address.source);
  }
  const size_t padding = (0 - (base + scratchOffset_)) % scratchAlignment;
  std::byte* scratch =
      scratchOffset_ == workspaceBytes_ ? nullptr : workspace + scratchOffset_ + padding;

  const bool inPieces = runs_ < runsInPieces;
  if (inPieces) ++runs_;
  for (const Launch& launch : launches_) {
    const int32_t stride = inPieces ? launch.grain : launch.extent;
    for (int32_t begin = 0; begin < launch.extent;) {
      const int32_t end = begin + std::min(stride, launch.extent - begin);
      launch.executable->run(&words_[launch.firstWord], begin, end, scratch);
      begin = end;
    }
  }
}

}  // namespace treejit
