// Every tensor has an allocation of its own exact size, so AddressSanitizer sees any stray access.
#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <cstdlib>
#include <random>
#include <vector>

#include "base/error.h"
#include "compile/compile.h"
#include "ops/ops.h"
#include "support/graph_oracle.h"
#include "support/run_plan.h"

using namespace treejit;
using testing::Elements;

namespace {

class RandomGraph {
 public:
  explicit RandomGraph(unsigned seed) : random_(seed) {
    const Dim n = graph.symbols().add("n", 11);
    const Dim k = 1 + below(9);
    for (const Shape& shape : std::vector<Shape>{{n, k}, {n, k}, {k}, {n}, {k, 6}, {}, {2, n, 6}}) {
      values_.push_back(graph.addInput({DType::Float64, shape}));
    }
    for (int count = 4 + below(20); count > 0;) {
      try {
        const Value value = step(any(), any());
        if (*graph.symbols().example(elementCount(value.shape())) > 1500) continue;
        values_.push_back(value);
        if (--count < 2 || below(5) == 0) graph.outputs.push_back(value.id);
      } catch (const Error& error) {
        // Operands are picked blindly, so many steps do not apply.
        if (error.kind() == ErrorKind::Internal) throw;
      }
    }
  }

  Graph graph;

 private:
  int below(size_t count) { return static_cast<int>(random_() % count); }
  Value any() { return values_[values_.size() - 1 - below(below(2) == 0 ? 3 : values_.size())]; }

  Value step(const Value& x, const Value& y) {
    const int axis = below(2) == 0 ? -1 : 0;
    const ops::Axes axes{ops::checkedAxis(axis, std::max(x.rank(), 1))};
    switch (x.rank() == 0 ? below(5) : below(16)) {
      case 0: return ops::tanh(x);
      case 1: return x + y;
      case 2: return x * y;
      case 3: return ops::maximum(x, y) - 0.25;
      case 4: return ops::stack(x, y, axis);
      case 5: return ops::sum(x, axes);
      case 6: return ops::sum(x, ops::axisRange(0, x.rank()));
      case 7: return x - ops::spread(ops::max(x, axes), x, axes);
      case 8: return y * ops::spread(ops::sum(x, axes), x, axes);
      case 9: return ops::moveAxis(x, -1, 0);
      case 10: return below(2) == 0 ? ops::flatten(x) : ops::flip(x, axes);
      case 11: return ops::sliceAxis(x, axes[0], 0, floorDivide(x.shape()[axes[0]] + 1, 2));
      case 12: return ops::concat(x, y, axis);
      case 13: return ops::take(x, (ops::iota(graph, 5) * 3) - 4, -1);
      default: return ops::matmul(x, below(2) == 0 ? y : ops::matrixTranspose(y));
    }
  }

  std::mt19937 random_;
  std::vector<Value> values_;
};

}  // namespace

TEST_CASE("plans of random graphs give the oracle's results at every size that passes the guards") {
  const char* wanted = std::getenv("PROGRAMS");
  const unsigned count = wanted != nullptr ? std::strtoul(wanted, nullptr, 10) : 60;
  unsigned runs = 0;
  for (unsigned seed = 0; seed < count; ++seed) {
    const RandomGraph sample(seed);
    const Graph& graph = sample.graph;
    const Plan plan = lower(optimize(graph));
    INFO("seed " << seed << "\n" << print(graph) << print(plan));
    std::mt19937 random(seed);
    for (const int64_t size : {11, 0, 1, 4}) {
      const std::vector<int64_t> symbols{size};
      const auto holds = [&](const Guard& guard) { return guard.holds(symbols); };
      if (!std::ranges::all_of(graph.symbols().guards(), holds)) continue;
      std::vector<Elements> inputs;
      for (const NodeId input : graph.inputs()) {
        inputs.emplace_back(elementCount(graph[input].type.shape).evaluate(symbols));
        for (double& value : inputs.back())
          value = (static_cast<double>(random() % 2001) / 1000) - 1;
      }
      INFO("n = " << size);
      REQUIRE(std::ranges::equal(testing::runPlan(plan, inputs, symbols),
                                 testing::evaluateGraph(graph, inputs, symbols), testing::isClose));
      ++runs;
    }
  }
  CHECK(runs > 2 * count);
}
