#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <mutex>
#include <random>
#include <set>
#include <thread>
#include <vector>

#include "base/error.h"
#include "compile/compile.h"
#include "ops/ops.h"
#include "runtime/division.h"
#include "runtime/native/thread_pool.h"
#include "support/run_plan.h"

using namespace treejit;

namespace {

// Counts the visits to each position, and notes the scratch of each thread.
class Visits final : public Executable {
 public:
  explicit Visits(size_t extent) : counts(extent) {}

  [[nodiscard]] size_t scratchBytes(std::span<const kernel::Word> /*parameters*/) const override {
    return 100;
  }

  void run(const kernel::Word* /*arguments*/, int32_t begin, int32_t end,
           std::byte* scratch) const override {
    std::fill_n(scratch, 100, std::byte{1});
    const std::scoped_lock lock(mutex_);
    for (; begin < end; ++begin) ++counts[begin];
    threads.insert(std::this_thread::get_id());
    scratches.insert(scratch);
    ++calls;
  }

  mutable std::vector<int> counts;
  mutable std::set<std::thread::id> threads;
  mutable std::set<std::byte*> scratches;
  mutable int calls = 0;

 private:
  mutable std::mutex mutex_;
};

// Gives how many ranges the kernel was cut into.
int rangesOf(kernel::Kind kind, std::vector<Dim> extents, int parallelCount, int threads) {
  const kernel::Kernel kernel{.kind = kind,
                              .extents = std::move(extents),
                              .parallelCount = parallelCount,
                              .vectorAxis = parallelCount - 1};
  const Visits visits(kernel.extents[0].constant());
  std::vector<std::byte> scratch(100);
  const int before = threadCount();
  setThreadCount(threads);
  runDivided(visits, nullptr, divideKernel(kernel, visits, {}), scratch.data(), false);
  setThreadCount(before);
  CHECK(std::ranges::all_of(visits.counts, [](int count) { return count == 1; }));
  CHECK(visits.scratches.size() == visits.threads.size());
  return visits.calls;
}

}  // namespace

TEST_CASE("kernels are cut only where that pays, and each position runs once") {
  using enum kernel::Kind;
  CHECK(rangesOf(Loop, {1001, 100'000}, 2, 1) == 1);
  CHECK(rangesOf(Loop, {1001, 100'000}, 2, 3) == 24);
  CHECK(rangesOf(Loop, {3, 10'000'000}, 2, 2) == 2);
  CHECK(rangesOf(Loop, {1001, 100}, 2, 3) == 1);
  CHECK(rangesOf(Scatter, {1001, 100'000}, 2, 3) == 1);
  CHECK(rangesOf(Matmul, {511, 512, 512}, 2, 2) == 2);
  CHECK(rangesOf(Matmul, {8, 4096, 4096}, 2, 2) == 1);
}

TEST_CASE("a plan gives the same bits on any number of threads") {
  Graph graph;
  const Value x = graph.addInput({DType::Float64, {1201, 131}});
  const Value y = graph.addInput({DType::Float64, {131, 17}});
  graph.outputs = {ops::sum(ops::tanh(x), {0, 1}).id, ops::matmul(x, y).id};
  const Plan plan = lower(optimize(graph));
  std::vector<testing::Elements> inputs{testing::Elements(1201UL * 131),
                                        testing::Elements(131UL * 17)};
  std::mt19937 random(1);
  for (testing::Elements& input : inputs) {
    std::ranges::generate(input, [&] { return std::normal_distribution()(random); });
  }

  const int before = threadCount();
  setThreadCount(1);
  const std::vector<testing::Elements> alone = testing::runPlan(plan, inputs, {});
  setThreadCount(3);
  const bool isSame = testing::runPlan(plan, inputs, {}) == alone;
  setThreadCount(before);
  CHECK(isSame);
  CHECK_THROWS_AS(setThreadCount(0), Error);
}
