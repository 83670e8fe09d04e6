#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cmath>
#include <cstring>
#include <memory>
#include <random>
#include <vector>

#include "backend/cpu/interpreter.h"
#include "backend/wgsl/on_gpu.h"
#include "compile/compile.h"
#include "kernel/plan_words.h"
#include "ops/ops.h"
#include "transform/derivatives.h"

namespace treejit::test {
namespace {

using Catch::Matchers::ContainsSubstring;
using enum DType;

Plan planOf(const Graph& graph) { return lower(optimize(graph)); }

std::vector<std::byte*> addressesOf(Buffers& buffers) {
  std::vector<std::byte*> addresses;
  for (auto& buffer : buffers) addresses.push_back(buffer.data());
  return addresses;
}

// Inputs and outputs alike, with floats in [-1, 1] and other bytes 0 or 1.
Buffers randomTensors(const Plan& plan, std::span<const int64_t> symbols) {
  std::mt19937 random(plan.steps.size());
  Buffers tensors;
  for (const PlanBuffer& buffer :
       std::span(plan.buffers).first(plan.inputCount + plan.outputCount)) {
    auto& bytes = tensors.emplace_back(buffer.count.evaluate(symbols) * byteSize(buffer.dtype));
    for (size_t start = 0; start < bytes.size(); start += byteSize(buffer.dtype)) {
      const float number = std::uniform_real_distribution<float>(-1, 1)(random);
      bytes[start] = static_cast<std::byte>(number > 0);
      if (buffer.dtype == Float32) std::memcpy(&bytes[start], &number, sizeof(number));
    }
  }
  return tensors;
}

void checkAgainstCpu(const Plan& plan, const std::vector<int64_t>& sizes) {
  const wgsl::Program program(decodePlan(encodePlan(plan)), leastLimits());
  const auto onCpu =
      std::make_shared<const Program>(std::make_shared<const Plan>(plan), cpu::interpret);
  std::vector<DType> types;
  for (const PlanBuffer& buffer : plan.buffers) types.push_back(buffer.dtype);
  for (const int64_t& size : sizes) {
    const std::span<const int64_t> symbols(&size, 1);
    Buffers wanted = randomTensors(plan, symbols);
    Buffers found = wanted;
    BoundProgram bound(onCpu, symbols);
    std::vector<std::byte> workspace(bound.workspaceBytes());
    bound.run(addressesOf(wanted).data(), workspace.data());
    gpu().run(program, symbols, addressesOf(found).data());
    CAPTURE(size, print(plan));
    requireClose(types, found, wanted, 1e-5, 2e-5);
  }
}

// Carries 20 floats and takes in 3 bools a turn, so that its slices start within words.
Plan scanPlan(bool backwards) {
  Graph body;
  const Value carry = body.addInput({Float32, {20}});
  const Value flags = body.addInput({Bool, {3}});
  const Value next = ops::tanh(carry) + ops::sum(ops::astype(flags, Float32), {0});
  body.outputs = {next.id, (~flags).id, flags.id, next.id};
  const Dim turns = Dim::symbol(0);
  Plan plan{.buffers = {{Float32, 20},
                        {Bool, turns * 3},
                        {Float32, 20},
                        {Bool, turns * 3},
                        {Bool, turns * 3},
                        {Float32, turns * 20}},
            .inputCount = 2,
            .outputCount = 4};
  plan.steps.push_back({.buffers = {0, 1, 2, 3, 4, 5},
                        .parameters = {turns},
                        .kind = StepKind::Scan,
                        .operandCount = 2,
                        .carryCount = 1,
                        .sequenceCount = 1,
                        .backwards = backwards,
                        .regions = {std::make_shared<const Plan>(planOf(body))}});
  return plan;
}

}  // namespace

TEST_CASE("one set of shaders gives a network's loss and gradients at every batch size") {
  Graph graph;
  const Value x = graph.addInput({Float32, {graph.symbols().add("n", 9), 40}});
  const std::vector weights{ops::watch(graph.addInput({Float32, {40, 33}})),
                            ops::watch(graph.addInput({Float32, {33}}))};
  const Value logits = ops::tanh(ops::matmul(x, weights[0]) + weights[1]);
  const Value loss = ops::sum(ops::log(ops::sum(ops::exp(logits), {1})), {0}) / 100;
  graph.outputs = {loss.id, ops::sort(logits).id};
  for (const Value& slope : gradient(loss, weights)) graph.outputs.push_back(slope.id);
  checkAgainstCpu(planOf(graph), {9, 0, 1, 130});
}

TEST_CASE("scans are replayed turn by turn, in either direction") {
  checkAgainstCpu(scanPlan(false), {0, 1, 2, 7});
  checkAgainstCpu(scanPlan(true), {6});
}

TEST_CASE("prints arrive in order, with the values of their own turn") {
  Plan plan = scanPlan(false);
  Plan body = *plan.steps[0].regions[0];
  body.buffers.push_back({Int32, 1});
  body.steps.push_back({.buffers = {1, static_cast<int>(body.buffers.size()) - 1},
                        .parameters = {1, 3, 0},
                        .kind = StepKind::Host,
                        .operandCount = 1,
                        .callback = 7});
  body.buffers.back().lastStep = static_cast<int>(body.steps.size()) - 1;
  plan.steps[0].regions = {std::make_shared<const Plan>(body)};

  const std::vector<int64_t> symbols{5};
  Buffers tensors = randomTensors(plan, symbols);
  std::vector<std::byte> printed;
  const Host host = [&](int callback, auto operands, auto shapes) {
    CHECK(callback == 7);
    printed.insert(printed.end(), operands[0], operands[0] + shapes[1]);
  };
  gpu().run(wgsl::Program(plan, gpu().limits()), symbols, addressesOf(tensors).data(), &host);
  CHECK(printed == tensors[1]);
}

TEST_CASE("more than 65,535 workgroups are folded, and long sums keep their accuracy") {
  Graph graph;
  const Dim size = graph.symbols().add("n", 100);
  const Value tenth = graph.addInput({Float32, {}});
  const Value places = ops::iota(graph, size);
  graph.outputs = {ops::sum(ops::where(places >= 0, tenth, 0), {0}).id,
                   ops::astype(places >> 17, UInt8).id};
  const wgsl::Program program(planOf(graph), gpu().limits());
  const std::vector<int64_t> symbols{17'000'001};
  CHECK(std::ranges::any_of(program.bind(symbols).dispatches,
                            [](const wgsl::Dispatch& dispatch) { return dispatch.groupsY > 1; }));

  float input = 0.1F;
  float total = 0;
  std::vector<std::byte> bytes(symbols[0]);
  const std::vector tensors{reinterpret_cast<std::byte*>(&input),
                            reinterpret_cast<std::byte*>(&total), bytes.data()};
  gpu().run(program, symbols, tensors.data());
  CHECK(std::abs((total / 1'700'000.1) - 1) < 1e-6);
  for (size_t back = 1; back <= bytes.size(); back += 99'991) {
    const size_t place = bytes.size() - back;
    REQUIRE(bytes[place] == static_cast<std::byte>(place >> 17U));
  }
}

TEST_CASE("what a GPU cannot run is refused with a way out") {
  Graph graph;
  const Value x = graph.addInput({Float32, {graph.symbols().add("n", 9)}});
  graph.outputs = {ops::sum(x, {0}).id};
  Plan plan = planOf(graph);
  CHECK_FALSE(gpu().obstacle(plan));
  CHECK_THROWS_WITH(wgsl::Program(plan, {}).bind(std::vector<int64_t>{1 << 26}),
                    ContainsSubstring("binds at most 134217728"));
  CHECK_THROWS_WITH(wgsl::Program(plan, {.loopTurns = 20}).bind(std::vector<int64_t>{1 << 20}),
                    ContainsSubstring("driver allows 20"));

  for (const auto& [kind, wayOut] :
       {std::pair{StepKind::While, "Use scan"}, std::pair{StepKind::Branch, "Use where"},
        std::pair{StepKind::Host, "as arguments"}}) {
    plan.steps = {{.buffers = {0, 1}, .kind = kind}};
    CHECK_THAT(gpu().obstacle(plan).value_or(""), ContainsSubstring(wayOut));
  }
  graph.outputs = {ops::astype(ops::sqrt(ops::astype(x, Float64) + 1), Float32).id};
  CHECK_THAT(gpu().obstacle(planOf(graph)).value_or(""), ContainsSubstring("astype('float32')"));
}

TEST_CASE("a failure of the device is an error, after which it works again") {
  Graph graph;
  graph.outputs = {(graph.addInput({Float32, {graph.symbols().add("n", 9)}}) * 2).id};
  const Plan plan = planOf(graph);
  // With limits that overstate the device's, it is the device that refuses.
  const std::vector<int64_t> symbols{(gpu().limits().bufferBytes / 4) + 1};
  if (symbols[0] > 1 << 26) SKIP("this device binds too much to exceed cheaply");
  std::vector<float> numbers(symbols[0]);
  const std::vector tensors(2, reinterpret_cast<std::byte*>(numbers.data()));
  CHECK_THROWS_WITH(
      gpu().run(wgsl::Program(plan, {.bufferBytes = 1 << 30}), symbols, tensors.data()),
      ContainsSubstring("the GPU failed"));
  checkAgainstCpu(plan, {5});
}

}  // namespace treejit::test
