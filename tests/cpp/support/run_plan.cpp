#include "support/run_plan.h"

#include <algorithm>
#include <cmath>
#include <memory>

#include "backend/cpu/interpreter.h"
#include "runtime/program.h"

namespace treejit::testing {

std::vector<Elements> runPlan(const Plan& plan, std::vector<Elements> tensors,
                              std::span<const int64_t> symbols) {
  for (int output = 0; output < plan.outputCount; ++output) {
    tensors.emplace_back(plan.buffers[plan.inputCount + output].count.evaluate(symbols), NAN);
  }
  std::vector<std::byte*> addresses;
  for (Elements& tensor : tensors) addresses.push_back(reinterpret_cast<std::byte*>(tensor.data()));
  BoundProgram bound(
      std::make_shared<const Program>(std::make_shared<const Plan>(plan), cpu::interpret), symbols);
  std::vector<std::byte> workspace(bound.workspaceBytes(), std::byte{0xFF});
  bound.run(addresses.data(), workspace.data());
  std::vector<Elements> results;
  for (const int buffer : plan.results) results.push_back(tensors[buffer]);
  return results;
}

bool isClose(const Elements& actual, const Elements& expected) {
  double scale = 1;
  for (const double value : expected) scale = std::max(scale, std::abs(value));
  return std::ranges::equal(actual, expected, [&](double first, double second) {
    return first == second || std::abs(first - second) <= 1e-9 * scale;
  });
}

}  // namespace treejit::testing
