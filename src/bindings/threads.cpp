// The pool of runtime/threads.h, which is web/parallel/pool.ts. Its helpers run `runChunk` in
// instances of their own on the same memory. Nothing else of the core is safe for them to call.
#include "runtime/threads.h"

#include <emscripten/emscripten.h>
#include <malloc.h>

#include <cstdlib>
#include <memory>

// clang-format off
// NOLINTBEGIN
EM_JS(int, countThreads, (float work), { return Module['threads'].count(work); });

EM_JS(void, shareChunks,
      (void* job, int chunkCount, int threadCount, void* rooms, size_t roomBytes), {
  Module['threads'].share(_runChunk, job, chunkCount, threadCount, rooms, roomBytes);
});
// NOLINTEND
// clang-format on

namespace treejit {
namespace {

constexpr size_t stackBytes = 128 << 10;
constexpr size_t scratchAlignment = 64;
constexpr size_t mostRoomBytes = size_t{1} << 30U;

// Thread k > 0 has room k - 1: its scratch, and then its stack.
struct SharedJob {
  const Job* job;
  std::byte* callersScratch;
  std::byte* rooms;
  size_t roomBytes;
};

}  // namespace

extern "C" EMSCRIPTEN_KEEPALIVE void runChunk(const SharedJob* shared, int chunk, size_t thread) {
  shared->job->runChunk(chunk, thread == 0 ? shared->callersScratch
                                           : shared->rooms + ((thread - 1) * shared->roomBytes));
}

int threadsFor(float work) { return countThreads(work); }

bool share(const Job& job, std::byte* scratch) {
  const size_t helpers = job.threadCount - 1;
  if (job.scratchBytes > mostRoomBytes / helpers) return false;
  const size_t roomBytes = (job.scratchBytes + stackBytes) / scratchAlignment * scratchAlignment;
  const std::unique_ptr<std::byte, decltype(&std::free)> rooms(
      static_cast<std::byte*>(memalign(scratchAlignment, helpers * roomBytes)), std::free);
  if (!rooms) return false;
  SharedJob shared{&job, scratch, rooms.get(), roomBytes};
  shareChunks(&shared, job.chunkCount, job.threadCount, rooms.get(), roomBytes);
  return true;
}

}  // namespace treejit
