// Reading and adding at indices that are data.
#include <algorithm>
#include <limits>

#include "ops/families.h"

namespace treejit::ops {
namespace {

int indexedAxis(const Axes& follows) {
  return static_cast<int>(std::find(follows.begin(), follows.end(), -1) - follows.begin());
}

// Whether there is an element to choose, or nothing is chosen. One guard asks both.
bool canChoose(Symbols& symbols, const Dim& size, const Shape& chosen) {
  const Dim count = elementCount(chosen);
  return symbols.atMost(count, count * size);
}

// The first operand is indexed by the last.
const TensorType& checkIndexing(Graph& graph, const Node& node, size_t operandCount) {
  const TensorType& source = firstOperand(graph, node, operandCount);
  const TensorType& indices = graph[node.operands.back()].type;
  const Axes& follows = node.attributes.integers;
  Symbols& symbols = graph.symbols();
  checkNode(node, indices.dtype == DType::Int32 && follows.size() == source.shape.size() &&
                      std::ranges::count(follows, -1) == 1 &&
                      areDistinctAxes(follows, indices.rank()));
  for (size_t axis = 0; axis < follows.size(); ++axis) {
    const Dim& size = source.shape[axis];
    if (follows[axis] >= 0) {
      checkNode(node, symbols.equal(size, indices.shape[follows[axis]]));
    } else if (!canChoose(symbols, size, indices.shape)) {
      fail(ErrorKind::Shape, "axis ", axis, " of ", symbols.describe(source.shape),
           " is empty, so no index fits it. Give no indices, or a tensor with elements.");
    }
  }
  return source;
}

Value batchIndexing(const Node& node, std::span<const Value> operands) {
  return make(*node.primitive, operands, {behindBatch(node.attributes.integers, true)});
}

Value gather(const Value& x, const Value& indices, const Axes& follows);
Value scatter(const Value& base, const Value& updates, const Value& indices, const Axes& follows);

const Primitive gatherPrimitive{
    .name = "gather",
    .kind = PrimitiveClass::Gather,
    .infer =
        [](Graph& graph, const Node& node) {
          const DType dtype = checkIndexing(graph, node, 2).dtype;
          return TensorType{dtype, graph[node.operands[1]].type.shape};
        },
    .pullback =
        [](const Value& y, const Value& cotangent, size_t) {
          return scatter(fullLike(y.operand(0), 0), cotangent, y.operand(1),
                         y.node().attributes.integers);
        },
    .batch = batchIndexing,
};

// Operands: a base, updates, and indices of the updates' shape. Adds each update where a gather
// with the same integers would read.
const Primitive scatterPrimitive{
    .name = "scatter",
    .kind = PrimitiveClass::Assemble,
    .infer =
        [](Graph& graph, const Node& node) {
          const TensorType& base = checkIndexing(graph, node, 3);
          const TensorType& updates = graph[node.operands[1]].type;
          checkDType(base.dtype, bools | numbers);
          checkNode(node,
                    updates.dtype == base.dtype &&
                        graph.symbols().equal(updates.shape, graph[node.operands[2]].type.shape));
          return base;
        },
    .pullback =
        [](const Value& y, const Value& cotangent, size_t operand) {
          return operand == 0 ? cotangent
                              : gather(cotangent, y.operand(2), y.node().attributes.integers);
        },
    .batch = batchIndexing,
    .writes =
        [](const Graph& graph, const Node& node) {
          const Axes& follows = node.attributes.integers;
          std::vector<Write> writes{{0, identityMap(node.type.rank())}};
          writes.push_back({.operand = 1,
                            .map = mapFollowing(follows, graph[node.operands[1]].type.rank()),
                            .indices = 2,
                            .indexedAxis = indexedAxis(follows),
                            .accumulates = true,
                            .overlays = true});
          return writes;
        },
};

Value gather(const Value& x, const Value& indices, const Axes& follows) {
  const Value operands[] = {x, indices};
  return make(gatherPrimitive, operands, {follows});
}

Value scatter(const Value& base, const Value& updates, const Value& indices, const Axes& follows) {
  const Value operands[] = {base, updates, indices};
  return make(scatterPrimitive, operands, {follows});
}

// As Int32, with negative ones counted from the end. Those out of range stay so.
Value wrapped(const Value& indices, const Dim& size) {
  using Limits = std::numeric_limits<int32_t>;
  const DType dtype = indices.dtype();
  Value narrow = indices;
  if (dtype == DType::Int64) narrow = maximum(narrow, Limits::min());
  if (dtype != DType::Int32 && byteSize(dtype) >= 4) narrow = minimum(narrow, Limits::max());
  narrow = astype(narrow, DType::Int32);
  if (!isSigned(dtype)) return narrow;
  return where(narrow < 0, narrow + weakSize(*indices.graph, size), narrow);
}

// How `take` lays out its result: the indices' axes replace one axis of the source.
struct Layout {
  Layout(const Value& x, const Value& given, int64_t axis) {
    const int64_t end = axis + given.rank();
    const Shape shape = joined(joined(part(x.shape(), 0, axis), given.shape()),
                               part(x.shape(), axis + 1, x.rank()));
    follows = joined(joined(axisRange(0, axis), {-1}), axisRange(end, std::ssize(shape)));
    indices = arrange(wrapped(given, x.shape()[axis]), axisRange(axis, end), shape);
  }

  Axes follows;
  Value indices;
};

constexpr Op rows[] = {
    /// The elements at indices along an axis, or of the flattened x. Negative indices count from
    /// the
    /// end, and those out of range are clamped.
    {"take", "x: Operand, indices: Indices, axis?: number",
     [](Call& call) {
       call.give(take(call.has(2) ? call[0] : flatten(call[0]), call.indices(1), call.integer(2)));
     }},
    /// Like `take`, with indices of the rank of x, which may differ from row to row.
    {"takeAlongAxis", "x: Operand, indices: Indices, axis?: number",
     [](Call& call) { call.give(takeAlongAxis(call[0], call.indices(1), call.integer(2, -1))); }},
    /// x with updates added where `take` would read along an axis, by default 0. Repeated indices
    /// add up, and those out of range are dropped.
    {"scatterAdd", "x: Operand, indices: Indices, updates: Operand, axis?: number",
     [](Call& call) {
       call.give(scatterAdd(call[0], call.indices(1), call.operand(2), call.integer(3)));
     }},
    /// The diagonal of the last two axes.
    {"diagonal", "x: Operand", [](Call& call) { call.give(diagonal(call[0], -2, -1)); }},
    /// The sum of the diagonal of the last two axes.
    {"trace", "x: Operand",
     [](Call& call) { call.give(sum(widened(diagonal(call[0], -2, -1)), {-1})); }},
};

constexpr const Primitive* primitives[] = {&gatherPrimitive, &scatterPrimitive};

}  // namespace

constinit const Family gatherFamily{rows, primitives};

Value clampedIndices(const Value& indices, const Dim& size) {
  return minimum(maximum(wrapped(indices, size), 0), weakSize(*indices.graph, size - 1));
}

Value take(const Value& x, const Value& indices, int64_t axis) {
  const Layout layout(x, indices, checkedAxis(axis, x.rank()));
  return gather(x, layout.indices, layout.follows);
}

Value takeAlongAxis(const Value& x, const Value& indices, int64_t axis) {
  axis = checkedAxis(axis, x.rank());
  Symbols& symbols = x.symbols();
  if (indices.rank() != x.rank()) {
    fail(ErrorKind::Shape, "x has shape ", describeShape(x), " and the indices ",
         describeShape(indices), ". Give them the same rank, with expandDims.");
  }
  Shape shape = x.shape();
  shape[axis] = indices.shape()[axis];
  shape = broadcastShapes(symbols, shape, indices.shape());
  const Value chosen = broadcastTo(wrapped(indices, x.shape()[axis]), shape);
  shape[axis] = x.shape()[axis];
  Axes follows = axisRange(0, x.rank());
  follows[axis] = -1;
  return gather(broadcastTo(x, shape), chosen, follows);
}

Value scatterAdd(const Value& x, const Value& indices, const Value& updates, int64_t axis) {
  axis = checkedAxis(axis, x.rank());
  const Layout layout(x, indices, axis);
  const Value both[] = {x, updates};
  const DType dtype = commonDType(both);
  const Value base = promoteTo(x, dtype);
  const Value spread = broadcastTo(promoteTo(updates, dtype), layout.indices.shape());
  const Dim& size = x.shape()[axis];
  if (!canChoose(x.symbols(), size, spread.shape())) return base;
  const Value fits = (layout.indices >= 0) & (layout.indices < weakSize(*x.graph, size));
  // Adding -0 changes nothing, not even a -0.
  return scatter(base, where(fits, spread, fullLike(spread, -0.0)), layout.indices, layout.follows);
}

Value diagonal(const Value& x, int64_t firstAxis, int64_t secondAxis) {
  const Axes axes = checkedAxes({firstAxis, secondAxis}, x.rank());
  const Axes others = otherAxes(axes, x.rank());
  const Shape sizes = sizesAlong(x, axes);
  const Dim& size = sizes[x.symbols().atMost(sizes[0], sizes[1]) ? 0 : 1];
  const Value square = sliceAxis(permute(x, joined(others, axes)), -2, 0, size);
  const Shape shape = part(square.shape(), 0, x.rank() - 1);
  return gather(square, positions(*x.graph, shape, -1), joined(axisRange(0, x.rank() - 1), {-1}));
}

}  // namespace treejit::ops
