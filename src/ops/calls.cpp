#include "ops/calls.h"

#include <algorithm>
#include <utility>

#include "ops/families.h"

namespace treejit::ops {
namespace {

using Types = std::vector<TensorType>;

Types typesOf(const Graph& graph, std::span<const NodeId> nodes) {
  Types types;
  for (const NodeId id : nodes) types.push_back(graph[id].type);
  return types;
}

bool agree(Graph& graph, std::span<const TensorType> left, std::span<const TensorType> right) {
  return std::ranges::equal(left, right, [&](const TensorType& first, const TensorType& second) {
    return first.dtype == second.dtype && graph.symbols().equal(first.shape, second.shape);
  });
}

bool isFlag(const TensorType& type) { return type == TensorType{DType::Bool, {}}; }

void stackElements(std::span<TensorType> types, const Dim& length) {
  for (TensorType& type : types) type.shape = joined({length}, type.shape);
}

// Checks what all calls share, and gives the types of the operands.
Types checkCall(Graph& graph, const Node& node, size_t regionCount) {
  Types operands = typesOf(graph, node.operands);
  checkNode(node, node.attributes.regions.size() == regionCount);
  for (const NodeId operand : node.operands) {
    checkNode(node,
              !isCall(graph[operand].primitive->kind) && !isComplex(graph[operand].type.dtype));
  }
  for (const TensorType& type : node.attributes.results) {
    checkNode(node, !isComplex(type.dtype));
    checkSizes(graph.symbols(), type.shape);
  }
  return operands;
}

// A local symbol means nothing outside its loop.
void refuseEscape(int local, std::span<const TensorType> outside) {
  for (const TensorType& type : outside) {
    for (const Dim& size : type.shape) {
      if (!size.mentions(local)) continue;
      fail(
          ErrorKind::Shape,
          "a loop's state cannot take a size that its elements leave open. Reduce over that axis.");
    }
  }
}

TensorType inferLoop(Graph& graph, const Node& node) {
  const Attributes& attributes = node.attributes;
  const Types operands = checkCall(graph, node, 1);
  const Graph& body = *attributes.regions[0];
  Types inputs = typesOf(body, body.inputs());
  Types outputs = typesOf(body, body.outputs);
  size_t carries = outputs.size();
  if (node.primitive->kind == PrimitiveClass::While) {
    checkNode(node, carries > 0 && carries <= inputs.size() && isFlag(inputs[0]));
    for (size_t local = 0; local < attributes.integers.size(); ++local) {
      const int64_t symbol = attributes.integers[local];
      checkNode(node, symbol >= 0 && symbol < std::ssize(graph.symbols().names()) &&
                          local + 1 < carries && inputs[local + 1] == TensorType{DType::Int32, {}});
      refuseEscape(static_cast<int>(symbol), operands);
      refuseEscape(static_cast<int>(symbol), attributes.results);
    }
  } else {
    checkNode(node, attributes.integers.size() == 3 && attributes.dims.size() == 1);
    const auto fits = [](int64_t count, size_t room) {
      return count >= 0 && std::cmp_less_equal(count, room);
    };
    checkNode(node, fits(attributes.integers[0], std::min(inputs.size(), outputs.size())));
    carries = static_cast<size_t>(attributes.integers[0]);
    checkNode(node, fits(attributes.integers[1], inputs.size() - carries));
    checkSizes(graph.symbols(), attributes.dims);
    stackElements(std::span(inputs).subspan(carries, attributes.integers[1]), attributes.dims[0]);
    stackElements(std::span(outputs).subspan(carries), attributes.dims[0]);
  }
  checkNode(node,
            agree(graph, operands, inputs) && agree(graph, attributes.results, outputs) &&
                agree(graph, std::span(inputs).first(carries), std::span(outputs).first(carries)));
  return {};
}

TensorType inferBranch(Graph& graph, const Node& node) {
  const Types operands = checkCall(graph, node, 2);
  checkNode(node, !operands.empty() && isFlag(operands[0]));
  for (const auto& side : node.attributes.regions) {
    checkNode(node, agree(graph, std::span(operands).subspan(1), typesOf(*side, side->inputs())) &&
                        agree(graph, node.attributes.results, typesOf(*side, side->outputs)));
  }
  return {};
}

TensorType inferHost(Graph& graph, const Node& node) {
  checkCall(graph, node, 0);
  checkNode(node, node.attributes.integers.size() == 1 && !node.operands.empty());
  return {};
}

TensorType inferResult(Graph& graph, const Node& node) {
  checkNode(node, node.operands.size() == 1 && node.attributes.integers.size() == 1);
  const Node& call = graph[node.operands[0]];
  const int64_t index = node.attributes.integers[0];
  checkNode(node, isCall(call.primitive->kind) && index >= 0 &&
                      index < std::ssize(call.attributes.results));
  return call.attributes.results[index];
}

// The rules of a call take all its results at once, so they are in transform/call_rules.h.
const Primitive scanPrimitive{.name = "scan", .kind = PrimitiveClass::Scan, .infer = inferLoop};
const Primitive whilePrimitive{.name = "while", .kind = PrimitiveClass::While, .infer = inferLoop};
const Primitive branchPrimitive{
    .name = "branch", .kind = PrimitiveClass::Branch, .infer = inferBranch};
const Primitive hostPrimitive{.name = "host", .kind = PrimitiveClass::Host, .infer = inferHost};
const Primitive resultPrimitive{
    .name = "result", .kind = PrimitiveClass::Result, .infer = inferResult};

constexpr const Primitive* primitives[] = {&scanPrimitive, &whilePrimitive, &branchPrimitive,
                                           &hostPrimitive, &resultPrimitive};

}  // namespace

constinit const Family callsFamily{{}, primitives};

Values addCall(Graph& graph, PrimitiveClass kind, std::span<const Value> operands,
               Attributes attributes) {
  if (kind != PrimitiveClass::Host) {
    const Graph& region = *attributes.regions[0];
    // What a While's body gives may be spelled with its local symbols.
    const auto carries =
        std::span(region.inputs()).first(std::min(region.inputs().size(), region.outputs.size()));
    attributes.results = typesOf(region, kind == PrimitiveClass::While ? carries : region.outputs);
  }
  if (kind == PrimitiveClass::Scan) {
    stackElements(std::span(attributes.results).subspan(attributes.integers[0]),
                  attributes.dims[0]);
  }
  std::vector<NodeId> ids;
  for (const Value& operand : operands) ids.push_back(operand.id);
  const Primitive& primitive = **std::ranges::find(primitives, kind, &Primitive::kind);
  return resultsOf(graph.add(primitive, std::move(ids), std::move(attributes)));
}

Values resultsOf(const Value& call) {
  Values results;
  for (int64_t index = 0; index < std::ssize(call.node().attributes.results); ++index) {
    results.push_back(call.graph->add(resultPrimitive, {call.id}, {{index}}));
  }
  return results;
}

}  // namespace treejit::ops
