#include "runtime/division.h"

#include <algorithm>
#include <limits>

#include "runtime/threads.h"

namespace treejit {
namespace {

using kernel::Kind;

// In instructions. A grain is also the least that repays waking a thread.
constexpr double grainWork = 1 << 20;
constexpr double chunkWork = 1 << 18;
constexpr int mathWork = 16;
// For each element of a routine's problem.
constexpr int routineWork = 32;
// A multiple of every vector width, and of the elements in a cache line.
constexpr int32_t vectorMultiple = 64;
// Each range of a matmul packs its second factor again, which takes as long as several rows do.
constexpr double matmulChunkRows = 256;
constexpr double leastMatmulRows = 12;
// More than one evens out threads that start late or run slowly.
constexpr int32_t mostChunksPerThread = 8;

int32_t countOf(double value) {
  return static_cast<int32_t>(std::clamp<double>(value, 1, std::numeric_limits<int32_t>::max()));
}

int32_t partsOf(int32_t total, int32_t part) { return ((total - 1) / part) + 1; }

double bodyWork(const kernel::Kernel& kernel) {
  if (kernel.kind == Kind::Routine) return routineWork;
  double work = 1;
  for (const kernel::Instruction& instruction : kernel.body) {
    work += instruction.opcode == kernel::Opcode::Math ? mathWork : 1;
  }
  return work;
}

// Whether ranges may run at once, and one that a lost thread left unfinished may run again.
bool isShareable(const kernel::Kernel& kernel) {
  return kernel.kind != Kind::Scatter &&
         std::ranges::none_of(kernel.stores, &kernel::Store::accumulates);
}

}  // namespace

Division divideKernel(const kernel::Kernel& kernel, const Executable& executable,
                      std::span<const kernel::Word> parameters) {
  const auto positions = [&](int from, int to) {
    double count = 1;
    for (; from < to; ++from)
      count *= static_cast<double>(kernel.extents[from].evaluate(parameters));
    return std::max(count, 1.0);
  };
  const bool isMatmul = kernel.kind == Kind::Matmul;
  const double extent = positions(0, 1);
  const double terms = positions(kernel.parallelCount, kernel.axisCount());
  const double workEach = positions(1, kernel.parallelCount) *
                          (isMatmul ? terms + bodyWork(kernel) : terms * bodyWork(kernel));
  Division division{.extent = countOf(extent),
                    .grain = countOf(grainWork / workEach),
                    .chunkLength = countOf(chunkWork / workEach),
                    .work = static_cast<float>(extent * workEach / grainWork),
                    .scratchBytes = executable.scratchBytes(parameters)};
  double leastLength = 1;
  if (isMatmul) {
    const double rowsEach = positions(1, kernel.parallelCount - 1);
    division.grain = division.extent;
    division.chunkLength = std::max(division.chunkLength, countOf(matmulChunkRows / rowsEach));
    leastLength = std::max(leastLength, leastMatmulRows / rowsEach);
  } else if (kernel.vectorAxis == 0 && kernel.kind != Kind::Routine) {
    leastLength = division.multiple = vectorMultiple;
    division.grain = partsOf(division.grain, vectorMultiple) * vectorMultiple;
  }
  if (isShareable(kernel)) {
    division.mostThreads = countOf(std::min<double>(division.work, extent / leastLength));
  }
  return division;
}

void Job::runChunk(int chunk, std::byte* scratch) const {
  int32_t begin = chunk * chunkLength;
  const int32_t end = begin + std::min(chunkLength, extent - begin);
  while (begin < end) {
    const int32_t next = begin + std::min(stride, end - begin);
    executable->run(arguments, begin, next, scratch);
    begin = next;
  }
}

void runDivided(const Executable& executable, const kernel::Word* arguments,
                const Division& division, std::byte* scratch, bool inGrains) {
  const int32_t extent = division.extent;
  Job job{.executable = &executable,
          .arguments = arguments,
          .extent = extent,
          .chunkLength = extent,
          .stride = inGrains ? division.grain : extent,
          .scratchBytes = division.scratchBytes};
  if (division.mostThreads > 1) {
    job.threadCount = std::min(division.mostThreads, threadsFor(division.work));
  }
  if (job.threadCount > 1) {
    const int32_t chunksEach =
        std::clamp(extent / job.threadCount / division.chunkLength, 1, mostChunksPerThread);
    job.chunkLength = division.multiple *
                      partsOf(partsOf(extent, division.multiple), job.threadCount * chunksEach);
    job.chunkCount = partsOf(extent, job.chunkLength);
    if (share(job, scratch)) return;
    job.chunkLength = extent;
  }
  job.runChunk(0, scratch);
}

}  // namespace treejit
