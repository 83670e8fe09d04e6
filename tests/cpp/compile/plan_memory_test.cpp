#include "compile/plan_memory.h"

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <random>
#include <vector>

using namespace treejit;

namespace {

void addTemporary(Plan& plan, const Dim& count, int firstStep, int lastStep) {
  const auto buffer = static_cast<int>(plan.buffers.size());
  plan.buffers.push_back({DType::Float32, count, firstStep, lastStep});
  plan.steps[firstStep].buffers.push_back(buffer);
  plan.steps[lastStep].buffers.push_back(buffer);
}

}  // namespace

TEST_CASE("temporaries that live at once never overlap") {
  std::mt19937 random(3);
  Plan plan;
  plan.steps.resize(120);
  for (int buffer = 0; buffer < 200; ++buffer) {
    const auto first = static_cast<int>(random() % 100);
    addTemporary(plan, Dim::symbol(0) * static_cast<int64_t>(random() % 40), first,
                 first + static_cast<int>(random() % 20));
  }
  const MemoryLayout layout = planMemory(plan, std::vector<int64_t>{3});
  int clashes = 0;
  for (size_t a = 0; a < plan.buffers.size(); ++a) {
    REQUIRE(layout.offsets[a] + layout.bytes[a] <= layout.arenaBytes);
    for (size_t b = 0; b < a; ++b) {
      const bool meet = plan.buffers[a].firstStep <= plan.buffers[b].lastStep &&
                        plan.buffers[b].firstStep <= plan.buffers[a].lastStep;
      const bool overlap =
          std::max(layout.offsets[a], layout.offsets[b]) <
          std::min(layout.offsets[a] + layout.bytes[a], layout.offsets[b] + layout.bytes[b]);
      clashes += meet && overlap ? 1 : 0;
    }
  }
  CHECK(clashes == 0);
}

TEST_CASE("a chain of any length needs two buffers") {
  Plan plan;
  plan.steps.resize(1001);
  for (int step = 0; step < 1000; ++step) addTemporary(plan, 1000, step, step + 1);
  CHECK(planMemory(plan, {}).arenaBytes == 8000);
}
