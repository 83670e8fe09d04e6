// Marks for derivatives.
#include "ops/families.h"

namespace treejit::ops {
namespace {

TensorType inferMarker(Graph& graph, const Node& node) { return firstOperand(graph, node, 1); }

std::optional<IndexMap> viewMarker(const Graph&, const Node& node) {
  return identityMap(node.type.rank());
}

// integers: {its own place in the graph}, which keeps it apart from every other.
const Primitive watchPrimitive{
    .name = "watch",
    .kind = PrimitiveClass::View,
    .infer = inferMarker,
    .pullback = [](const Value&, const Value& cotangent, size_t) { return cotangent; },
    .batch = [](const Node&, std::span<const Value> operands) { return operands[0]; },
    .view = viewMarker,
};

const Primitive stopGradientPrimitive{
    .name = "stopGradient",
    .kind = PrimitiveClass::View,
    .infer = inferMarker,
    .batch = batchUnchanged,
    .view = viewMarker,
};

[[noreturn]] void refuseEscape() {
  fail(ErrorKind::Trace,
       "a tensor from inside vmap or a loop is used outside it, where it stands for no one element "
       "or turn. Return it from the function instead.");
}

// integers: as for `watch`. dims and dtype: its type.
const Primitive placeholderPrimitive{
    .name = "placeholder",
    .infer =
        [](Graph&, const Node& node) {
          return TensorType{node.attributes.dtype, node.attributes.dims};
        },
    .scalar = [](kernel::Builder&, const Graph&, const Node&, std::span<const ValueId>) -> ValueId {
      refuseEscape();
    },
};

constexpr Op rows[] = {
    /// x, as a constant to every derivative.
    {"stopGradient", "x: Operand", unaryOp<stopGradient>},
};

constexpr const Primitive* primitives[] = {&watchPrimitive, &stopGradientPrimitive};

}  // namespace

constinit const Family markersFamily{rows, primitives};

Value watch(const Value& x) { return make(watchPrimitive, x, {{x.graph->size()}}); }
Value stopGradient(const Value& x) { return make(stopGradientPrimitive, x); }

Value placeholder(Graph& graph, const TensorType& type) {
  return graph.add(placeholderPrimitive, {}, {{graph.size()}, type.shape, type.dtype});
}

bool isMarker(const Node& node) { return node.primitive->view == viewMarker; }

Value rebuild(Graph& graph, const Node& node, std::span<const Value> operands) {
  if (node.primitive == &placeholderPrimitive) refuseEscape();
  if (node.primitive == &watchPrimitive) return operands[0];
  return operands.empty() ? graph.add(*node.primitive, {}, node.attributes)
                          : batchUnchanged(node, operands);
}

}  // namespace treejit::ops
