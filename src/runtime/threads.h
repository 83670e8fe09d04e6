// What the runtime needs from a pool of threads. A program links one of the two that exist:
// runtime/native/thread_pool.cpp, or bindings/threads.cpp on WebAssembly.
#pragma once

#include <cstddef>
#include <cstdint>

#include "backend/executable.h"

namespace treejit {

// One run of a kernel, in chunks that may run in any order, at once, and more than once.
struct Job {
  // Allocates nothing and throws nothing, so that it needs only a stack of its own.
  void runChunk(int chunk, std::byte* scratch) const;

  const Executable* executable = nullptr;
  const kernel::Word* arguments = nullptr;
  int32_t extent = 0;
  int32_t chunkLength = 0;
  // The most positions in one call of the executable.
  int32_t stride = 0;
  // For each thread, aligned to 64 bytes.
  size_t scratchBytes = 0;
  int chunkCount = 1;
  // The caller's included.
  int threadCount = 1;
};

// How many threads may share a job. A pool starts when the `work` that it was told of repays that.
int threadsFor(float work);

// Runs every chunk, with `scratch` for the calling thread. False if it declines and has run none.
bool share(const Job& job, std::byte* scratch);

}  // namespace treejit
