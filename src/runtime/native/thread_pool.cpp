#include "runtime/native/thread_pool.h"

#include <hwy/aligned_allocator.h>
#include <hwy/contrib/thread_pool/thread_pool.h>

#include <algorithm>
#include <atomic>
#include <mutex>

#include "base/checked.h"
#include "base/error.h"
#include "runtime/threads.h"

namespace treejit {
namespace {

constexpr int mostThreads = 64;

struct Threads {
  std::atomic<int> count =
      std::min(static_cast<int>(hwy::ThreadPool::MaxThreads()) + 1, mostThreads);
  // A pool serves one job at a time.
  std::mutex inUse;
  hwy::AlignedUniquePtr<hwy::ThreadPool> pool;
};

// Never destroyed, because a static's destructor may still run programs.
Threads& threads() {
  static auto* const instance = new Threads;
  return *instance;
}

}  // namespace

void setThreadCount(int count) {
  if (count < 1 || count > mostThreads) {
    fail(ErrorKind::Value, "the number of threads must be from 1 to ", mostThreads, ", not ", count,
         ".");
  }
  const std::scoped_lock lock(threads().inUse);
  if (threads().count.exchange(count) != count) threads().pool.reset();
}

int threadCount() { return threads().count; }

int threadsFor(float /*work*/) { return threadCount(); }

bool share(const Job& job, std::byte* scratch) {
  Threads& all = threads();
  const std::unique_lock lock(all.inUse, std::try_to_lock);
  if (!lock) return false;
  if (!all.pool) all.pool = hwy::MakeUniqueAligned<hwy::ThreadPool>(all.count - size_t{1});

  const auto bytesEach =
      static_cast<size_t>(roundUp(static_cast<int64_t>(job.scratchBytes) + 1, HWY_ALIGNMENT));
  const auto room = hwy::AllocateAligned<std::byte>(bytesEach * all.pool->NumWorkers());
  if (!room) return false;
  all.pool->Run(0, job.chunkCount, [&](uint64_t chunk, size_t worker) {
    job.runChunk(static_cast<int>(chunk), worker == 0 ? scratch : &room[worker * bytesEach]);
  });
  return true;
}

}  // namespace treejit
