#include "ops/ops.h"

#include <algorithm>
#include <catch2/catch_test_macros.hpp>

#include "base/error.h"
#include "compile/compile.h"
#include "graph/primitive.h"
#include "ops/table.h"
#include "transform/batching.h"
#include "transform/derivatives.h"

namespace treejit {
namespace {

using namespace ops;

Value input(Graph& graph, Shape shape, DType dtype = DType::Float32) {
  return graph.addInput({dtype, std::move(shape)});
}

// How many nodes of a primitive it takes to compute a value.
int countOf(const Value& output, std::string_view name) {
  output.graph->outputs = {output.id};
  const Graph graph = optimize(*output.graph);
  const std::vector<uint8_t> live = liveNodes(graph);
  int count = 0;
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (live[id] != 0 && graph[id].primitive->name == name) ++count;
  }
  return count;
}

TEST_CASE("views and trivial arithmetic fold as they are made") {
  Graph graph;
  const Value x = input(graph, {6, 4});
  CHECK(matrixTranspose(matrixTranspose(x)).id == x.id);
  CHECK(reshape(reshape(x, {3, 8}), {6, 4}).id == x.id);
  CHECK(sliceAxis(x, 0, 0, 6).id == x.id);
  CHECK((x * 1).id == x.id);
  CHECK(countOf(x / 8, "div") == 0);
  CHECK(countOf(x / 3, "div") == 1);
  CHECK(countOf(pow(x, 3), "pow") == 0);
}

TEST_CASE("a reshape has an index map if it only splits axes") {
  Graph graph;
  const Dim n = graph.symbols().add("n", 5);
  const Value x = input(graph, {n, 6});
  const auto mapOf = [&](const Value& view) {
    return view.node().primitive->view(graph, view.node());
  };
  CHECK(mapOf(reshape(x, {n, 2, 1, 3})) == IndexMap{{0, {1, 0, 0, 0}}, {0, {0, 3, 3, 1}}});
  CHECK(!mapOf(flatten(x)));
}

TEST_CASE("ordinary models and their gradients record no guard") {
  Graph graph;
  const Dim n = graph.symbols().add("n", 1);
  const Value x = input(graph, {n, 8});
  const Value weights = watch(input(graph, {8, 6}));
  const Value hidden = tanh(matmul(x, weights) + input(graph, {6})) * input(graph, {n, 1});
  gradient(mean(reshape(concat(hidden, x, 1), {n, -1, 2}), {0, 1, 2}), {&weights, 1});
  CHECK(graph.symbols().guards().empty());
}

TEST_CASE("gradients reuse results, and the slices of one tensor share one fill") {
  Graph graph;
  const Value x = watch(input(graph, {100}));
  const Value growth = gradient(sum(exp(x), {0}), {&x, 1})[0];
  CHECK(countOf(growth, "exp") == 1);
  CHECK(countOf(growth, "mul") == 0);

  Value total = elementAt(x, 0, 0);
  for (int index = 1; index < 100; ++index) total = total * elementAt(x, 0, index);
  CHECK(countOf(gradient(total, {&x, 1})[0], "embed") == 1);
}

TEST_CASE("vmap of a matrix-vector product is one matrix product") {
  Graph graph;
  const Value matrix = input(graph, {8, 6});
  const Value batch = input(graph, {32, 8});
  const int64_t axis = 0;
  const Value element = elementOf(batch, axis);
  const Value product = matmul(element, matrix);
  Value mapped = overBatch({&product, 1}, {&axis, 1}, {&element, 1}, {&batch, 1}, {&axis, 1})[0];
  CHECK(mapped.shape() == Shape{32, 6});
  while (mapped.node().primitive->kind == PrimitiveClass::View) mapped = mapped.operand(0);
  CHECK(mapped.node().attributes.integers == Axes{0, 1});
  CHECK(mapped.operand(1).id == matrix.id);
}

TEST_CASE("a real factor of a complex product takes two multiplications") {
  Graph graph;
  const Value z = input(graph, {4, 3}, DType::Complex64);
  CHECK(countOf(z * input(graph, {3}), "mul") == 2);
  CHECK(countOf(z * input(graph, {3}, DType::Complex64), "mul") == 4);
}

TEST_CASE("shape rules refuse nodes that would reach outside their operands") {
  Graph graph;
  const NodeId matrix = input(graph, {2, 3}).id;
  const NodeId vector = input(graph, {5}).id;
  const NodeId indices = input(graph, {4}, DType::Int32).id;
  const auto add = [&](std::string_view name, std::vector<NodeId> operands,
                       Attributes attributes = {}) {
    graph.add(*findPrimitive(name), std::move(operands), std::move(attributes));
  };
  CHECK_NOTHROW(add("slice", {vector}, {{0, 2}, {0, 3}}));
  CHECK_THROWS_AS(add("slice", {vector}, {{0, 2}, {1, 3}}), Error);
  CHECK_THROWS_AS(add("slice", {vector}, {{0, -1}, {1, 3}}), Error);
  CHECK_THROWS_AS(add("slice", {matrix}, {{0, 1}, {0}}), Error);
  CHECK_THROWS_AS(add("embed", {vector, vector}, {{1, 0, 1}, {1, 5}}), Error);
  CHECK_THROWS_AS(add("add", {matrix, vector}), Error);
  CHECK_THROWS_AS(add("add", {matrix}), Error);
  CHECK_THROWS_AS(add("arrange", {vector}, {{0}, {6}}), Error);
  CHECK_THROWS_AS(add("arrange", {matrix}, {{0, 7}, {2, 3}}), Error);
  CHECK_THROWS_AS(add("concat", {vector, vector}, {{0}, {0, 6}}), Error);
  CHECK_THROWS_AS(add("gather", {matrix, indices}, {{0, -1}}), Error);
  CHECK_THROWS_AS(add("scatter", {vector, vector, indices}, {{-1}}), Error);
  CHECK_THROWS_AS(add("contract", {matrix, matrix}, {{0, 1}}), Error);
  CHECK_THROWS_AS(add("sum", {matrix}, {{2}}), Error);
  CHECK_THROWS_AS(add("solve", {matrix, matrix}), Error);
  CHECK_THROWS_AS(add("pairs", {matrix}), Error);
  CHECK(findPrimitive("placeholder") == nullptr);
}

}  // namespace
}  // namespace treejit
