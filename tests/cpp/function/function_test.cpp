// The trace cache as a native host drives it.
#include "function/function.h"

#include <catch2/catch_test_macros.hpp>
#include <functional>
#include <numeric>
#include <vector>

#include "backend/cpu/interpreter.h"
#include "base/error.h"
#include "compile/compile.h"
#include "function/graph_bytes.h"
#include "function/registry.h"
#include "function/tracing.h"
#include "ops/ops.h"

namespace treejit {
namespace {

using Body = std::function<Value(const Value& x, double scale)>;

Value scaledSum(const Value& x, double scale) { return ops::sum(x * scale, {0}); }

Function& create(Registry& registry, FunctionOptions options = {}) {
  options.name = "f";
  options.backend = cpu::interpret;
  return registry.create(std::move(options));
}

// Calls body([1, 2, ..., length], scale), which gives a float32 scalar.
float call(Function& function, int64_t length, int scale, const Body& body = scaledSum) {
  const Signature signature{
      .structure = StructureBuilder().open(NodeKind::Array).leaf().leaf().close().finish(),
      .leaves = {{.kind = Leaf::Kind::Tensor, .spec = Spec::of({DType::Float32, {length}})},
                 {.text = cat(scale)}}};
  if (function.find(signature) == nullptr) {
    Tracing tracing(function, signature, "here");
    Graph& graph = tracing.graph();
    graph.outputs = {body({&graph, graph.inputs()[0]}, scale).id};
    tracing.finish({}, {}, true);
  }
  const Found found = function.find(function.formOf(signature), *signature.sizes());
  BoundProgram bound(function.program(*found.trace), found.symbols);
  std::vector<float> input(static_cast<size_t>(length));
  std::iota(input.begin(), input.end(), 1.0F);
  float output = -1;
  std::byte* const tensors[] = {reinterpret_cast<std::byte*>(input.data()),
                                reinterpret_cast<std::byte*>(&output)};
  std::vector<std::byte> workspace(bound.workspaceBytes());
  function.noteCall(*found.trace);
  bound.run(tensors, workspace.data());
  return output;
}

TEST_CASE("a size that changes becomes symbolic") {
  Registry registry;
  Function& function = create(registry);
  for (const int length : {4, 7, 100, 0, 4}) {
    CHECK(call(function, length, 2) == static_cast<float>(length * (length + 1)));
  }
  CHECK(explain(function) ==
        "f: 5 calls, 2 traces\n  #1 first call\n"
        "  #2 args[0]: axis 0 changed from 4 to 7; it now takes any size");
  CHECK(function.history()[1]->accepted().leaves[0].spec.text() == "float32[n0]");
  CHECK(function.history()[1]->exampleSymbols() == std::vector<int64_t>{7});
}

TEST_CASE("a failed guard means another trace, and is the reason for it") {
  Registry registry;
  Function& function = create(registry, {.dynamic = Dynamic::Batch});
  const Body signBySize = [](const Value& x, double) {
    x.symbols().setCause("the rule");
    return scaledSum(x, x.symbols().atMost(x.shape()[0], 3) ? 1 : -1);
  };
  CHECK(call(function, 2, 0, signBySize) == 3);
  CHECK(call(function, 3, 0, signBySize) == 6);
  CHECK(call(function, 4, 0, signBySize) == -10);
  CHECK(function.history()[1]->reason.lines[0] ==
        "args[0]: axis 0 changed from 2 to 4, and the rule had assumed n0 <= 3");
}

TEST_CASE("a trace that throws leaves nothing") {
  Registry registry;
  Function& function = create(registry);
  const Body broken = [](const Value& x, double) { return ops::sum(x, {5}); };
  CHECK_THROWS_AS(call(function, 2, 1, broken), Error);
  CHECK(function.history().empty());
  CHECK(function.openTracings == 0);
}

TEST_CASE("the registry bounds traces and functions, least recently used first") {
  Registry registry({.functions = 3, .traces = 4});
  Function& busy = create(registry);
  Function& stream = create(registry);
  for (int scale = 0; scale < 100; ++scale) {
    CHECK(call(busy, 2, 1) == 3);
    CHECK(call(stream, 2, scale) == static_cast<float>(3 * scale));
  }
  CHECK(busy.stats.traces == 1);
  CHECK(stream.size() == 3);
  CHECK(stream.history().size() == 3 + Function::historyLimit);
  CHECK(registry.warnings == stream.warning + "\n");

  const int64_t streamId = stream.id();
  for (int count = 0; count < 5; ++count) {
    call(busy, 2, 1);
    create(registry);
  }
  CHECK(registry.find(streamId) == nullptr);
  CHECK(registry.traceCount() == 1);
  busy.clear();
  CHECK(registry.bytes() == 0);
}

TEST_CASE("a graph survives as bytes, and broken bytes are refused") {
  Graph graph;
  const Dim rows = graph.symbols().add("rows", std::nullopt);
  const Value x = graph.addInput({DType::Float32, {floorDivide(rows * rows + 1, 2), 3}});
  graph.outputs = {scaledSum(x, 0.1).id};
  const std::string bytes = encodeGraph(graph);
  const Graph decoded = decodeGraph(bytes, graph.sharedSymbols());
  CHECK(print(optimize(decoded)) == print(optimize(graph)));
  CHECK(encodeGraph(decoded) == bytes);

  for (size_t length = 0; length < bytes.size(); ++length) {
    CHECK_THROWS_AS(decodeGraph(bytes.substr(0, length), graph.sharedSymbols()), Error);
  }
  CHECK_THROWS_AS(decodeGraph(bytes, std::make_shared<Symbols>()), Error);
}

}  // namespace
}  // namespace treejit
