// Each staged loop or branch is compared with the same work written without one.
#include "transform/control.h"

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <cmath>
#include <functional>
#include <vector>

#include "compile/compile.h"
#include "ops/ops.h"
#include "support/run_plan.h"
#include "transform/batching.h"
#include "transform/derivatives.h"

using namespace treejit;
using ops::Values;
using testing::Elements;

namespace {

constexpr int64_t turns = 5;
constexpr int64_t batchSize = 3;

// Of a state [width], a sequence [turns, width] and a weight [width].
using Function = std::function<Value(const Values&)>;

Value total(const Value& x) { return ops::sum(x, ops::axisRange(0, x.rank())); }

Value choose(bool staged, const Value& test, const std::function<Value()>& onTrue,
             const std::function<Value()>& onFalse) {
  if (!staged) return ops::where(test, onTrue(), onFalse());
  const BranchStaging staging(*test.graph);
  const Values first{onTrue()};
  return staging.close(test, first, Values{onFalse()})[0];
}

Value advance(bool staged, const Value& state, const Value& x, const Value& weight) {
  return choose(
      staged, total(x) < 0.0, [&] { return ops::tanh((state * weight) + x); },
      [&] { return state - (ops::flip(x, {0}) * total(weight * state)); });
}

Value recurrence(bool staged, const Values& in) {
  Value state = in[0];
  Values squares;
  if (!staged) {
    for (int64_t turn = 0; turn < turns; ++turn) {
      state = advance(false, state, ops::elementAt(in[1], 0, turn), in[2]);
      squares.push_back(state * state);
    }
    return total(state) + total(ops::stack(squares, 0) * in[1]);
  }
  LoopStaging staging(*state.graph);
  const Value carried = staging.carry(state);
  const Value weight = staging.carry(in[2]);
  const Value next = advance(true, carried, staging.element(in[1]), weight);
  const Values results = staging.closeScan(Values{next, weight}, Values{next * next}, turns);
  return total(results[0]) + total(results[2] * in[1]);
}

Function derivative(const Function& f) {
  return [f](Values in) {
    for (Value& x : in) x = ops::watch(x);
    const Values slopes = gradient(f(in), in);
    return total(slopes[0] * in[2]) + total(ops::sin(slopes[1])) + total(slopes[2] * slopes[2]);
  };
}

// Over scaled copies of one argument.
Function mapped(const Function& f, size_t argument) {
  return [=](Values in) {
    const Value batch =
        ops::stack(Values{in[argument], in[argument] * -0.5, in[argument] * 0.25}, 0);
    in[argument] = elementOf(batch, 0);
    const Value each = overBatch(Values{f(in)}, ops::Axes{0}, Values{in[argument]}, Values{batch},
                                 ops::Axes{0})[0];
    return total(each * ops::astype(ops::iota(*each.graph, batchSize) + 1, DType::Float64));
  };
}

Plan planOf(const Function& f, int64_t width) {
  Graph graph;
  Values inputs;
  for (const Shape& shape : std::vector<Shape>{{width}, {turns, width}, {width}}) {
    inputs.push_back(graph.addInput({DType::Float64, shape}));
  }
  graph.outputs = {f(inputs).id};
  return lower(optimize(graph));
}

Elements resultOf(const Function& f, int64_t width) {
  std::vector<Elements> inputs{Elements(width), Elements(turns * width), Elements(width)};
  double angle = 0;
  for (Elements& input : inputs) {
    for (double& value : input) value = 0.4 * std::sin(angle += 1.3);
  }
  return testing::runPlan(planOf(f, width), inputs, {})[0];
}

}  // namespace

TEST_CASE("scans and branches equal their unrolled forms under every transform") {
  // The narrow ones keep their state in registers, and the wide one in buffers.
  const int64_t width = GENERATE(1, 2, 19);
  const std::vector<std::function<Function(Function)>> transforms{
      [](const Function& f) { return f; },
      derivative,
      [](const Function& f) { return derivative(derivative(f)); },
      [](const Function& f) { return mapped(f, 0); },
      [](const Function& f) { return mapped(derivative(f), 1); },
      [](const Function& f) { return derivative(mapped(f, 2)); },
  };
  for (size_t index = 0; index < transforms.size(); ++index) {
    INFO("width " << width << ", transform " << index);
    const auto form = [&](bool staged) {
      return transforms[index]([staged](const Values& in) { return recurrence(staged, in); });
    };
    CHECK(testing::isClose(resultOf(form(true), width), resultOf(form(false), width)));
  }
}

TEST_CASE("a while loop runs until its test fails, for each element of a batch") {
  const int64_t width = GENERATE(1, 19);
  const auto doubling = [](const Values& in) {
    LoopStaging staging(*in[0].graph);
    staging.carry(total(ops::abs(in[0])) < 10.0);
    const Value next = staging.carry(in[0]) * 2;
    return total(staging.closeWhile(Values{total(ops::abs(next)) < 10.0, next})[1]);
  };
  const auto unrolled = [](const Values& in) {
    Value state = in[0];
    for (int turn = 0; turn < 12; ++turn)
      state = ops::where(total(ops::abs(state)) < 10.0, state * 2, state);
    return total(state);
  };
  CHECK(testing::isClose(resultOf(doubling, width), resultOf(unrolled, width)));
  CHECK(
      testing::isClose(resultOf(mapped(doubling, 0), width), resultOf(mapped(unrolled, 0), width)));
}

TEST_CASE("a loop over small tensors is one kernel, branches and all") {
  const Plan plan = planOf([](const Values& in) { return recurrence(true, in); }, 2);
  CHECK(std::ranges::count(plan.kernels, kernel::Kind::Recurrence, &kernel::Kernel::kind) == 1);
  CHECK(std::ranges::count(plan.steps, StepKind::Kernel, &Step::kind) == std::ssize(plan.steps));
}
