// The views that keep every element: broadcasts, permutations and reshapes.
#include <algorithm>

#include "ops/families.h"

namespace treejit::ops {
namespace {

Value pullArrange(const Value& y, const Value& cotangent, size_t) {
  const Axes& targets = y.node().attributes.integers;
  Axes sources(y.rank(), -1);
  for (size_t axis = 0; axis < targets.size(); ++axis) {
    if (targets[axis] >= 0) sources[targets[axis]] = static_cast<int64_t>(axis);
  }
  Axes repeated;
  Axes kept;
  for (int axis = 0; axis < y.rank(); ++axis) {
    const bool repeats = sources[axis] < 0 && y.shape()[axis] != 1;
    (repeats ? repeated : kept).push_back(repeats ? axis : sources[axis]);
  }
  return arrange(sum(cotangent, repeated), kept, y.operand(0).shape());
}

// integers and dims: the `targets` and `shape` of `arrange`.
const Primitive arrangePrimitive{
    .name = "arrange",
    .kind = PrimitiveClass::View,
    .infer =
        [](Graph& graph, const Node& node) {
          const TensorType& type = firstOperand(graph, node, 1);
          const Axes& targets = node.attributes.integers;
          const Shape& shape = node.attributes.dims;
          checkNode(node, targets.size() == type.shape.size() &&
                              areDistinctAxes(targets, std::ssize(shape)));
          checkSizes(graph.symbols(), shape);
          for (size_t axis = 0; axis < targets.size(); ++axis) {
            checkNode(node, graph.symbols().equal(type.shape[axis],
                                                  targets[axis] < 0 ? 1 : shape[targets[axis]]));
          }
          return TensorType{type.dtype, shape};
        },
    .pullback = pullArrange,
    .batch =
        [](const Node& node, std::span<const Value> operands) {
          return arrange(operands[0], behindBatch(node.attributes.integers, true),
                         batchedShape(operands[0], node.type.shape));
        },
    .view = [](const Graph&, const Node& node) -> std::optional<IndexMap> {
      return mapFollowing(node.attributes.integers, node.type.rank());
    },
};

// There is a map if each axis of the operand is split into a run of the result's.
std::optional<IndexMap> viewReshape(const Graph& graph, const Node& node) {
  const Shape shape = graph.symbols().resolve(node.type.shape);
  IndexMap map;
  size_t next = 0;
  for (const Dim& size : graph.symbols().resolve(graph[node.operands[0]].type.shape)) {
    Shape steps(shape.size());
    Dim product = 1;
    for (; product != size; ++next) {
      if (next == shape.size()) return std::nullopt;
      for (Dim& step : steps) step = step * shape[next];
      steps[next] = 1;
      product = product * shape[next];
    }
    map.push_back({0, std::move(steps)});
  }
  return map;
}

// dims: the result's shape.
const Primitive reshapePrimitive{
    .name = "reshape",
    .kind = PrimitiveClass::View,
    .infer =
        [](Graph& graph, const Node& node) {
          const TensorType& type = firstOperand(graph, node, 1);
          const Shape& shape = node.attributes.dims;
          Symbols& symbols = graph.symbols();
          checkSizes(symbols, shape);
          if (!symbols.equal(elementCount(type.shape), elementCount(shape))) {
            fail(ErrorKind::Shape, "the shape ", symbols.describe(type.shape), " cannot become ",
                 symbols.describe(shape), ". Keep the number of elements; one size may be -1.");
          }
          return TensorType{type.dtype, shape};
        },
    .pullback = [](const Value& y, const Value& cotangent,
                   size_t) { return reshape(cotangent, y.operand(0).shape()); },
    .batch =
        [](const Node& node, std::span<const Value> operands) {
          return reshape(operands[0], batchedShape(operands[0], node.type.shape));
        },
    .view = viewReshape,
};

// The size that a -1 at `open` stands for. A size that stays in its place, counted from either end,
// cancels, so that [n, -1] has an answer when n is 0. Whether it does goes by values alone.
Dim missingSize(const Value& x, const Shape& shape, const Dim& open) {
  Symbols& symbols = x.symbols();
  const int64_t gap = &open - shape.data();
  // The second pass is only for a size of 0, and the first asks nothing of [x.dim(0), -1].
  for (const bool compares : {false, true}) {
    Shape remaining = symbols.resolve(x.shape());
    Dim known = 1;
    for (int64_t axis = 0; axis < std::ssize(shape); ++axis) {
      if (axis == gap) continue;
      const Dim size = symbols.resolve(shape[axis]);
      const int64_t own = axis < gap ? axis : axis + x.rank() - std::ssize(shape);
      if ((axis < gap ? own < x.rank() : own >= gap) &&
          (compares ? symbols.equal(remaining[own], size) : remaining[own] == size)) {
        remaining[own] = 1;
      } else {
        known = known * size;
      }
    }
    if (!symbols.atMost(1, known)) continue;
    if (const std::optional<Dim> quotient = exactQuotient(elementCount(remaining), known)) {
      return *quotient;
    }
    const int64_t divisor = symbols.pin(known);
    const Dim quotient = floorDivide(elementCount(remaining), divisor);
    if (symbols.equal(quotient * divisor, elementCount(remaining))) return quotient;
  }
  fail(ErrorKind::Shape, "no one size for the -1 makes ", symbols.describe(shape),
       " hold the elements of ", describeShape(x), ". Give other sizes that divide their number.");
}

constexpr const Primitive* primitives[] = {&arrangePrimitive, &reshapePrimitive};

}  // namespace

constinit const Family arrangeFamily{{}, primitives};

Value arrange(const Value& x, Axes targets, const Shape& shape) {
  if (x.node().primitive == &arrangePrimitive) {
    Axes composed = x.node().attributes.integers;
    for (int64_t& target : composed) target = target < 0 ? -1 : targets[target];
    return arrange(x.operand(0), composed, shape);
  }
  const Shape from = x.symbols().resolve(x.shape());
  bool isIdentity = from == x.symbols().resolve(shape);
  for (int axis = 0; axis < x.rank(); ++axis) {
    if (from[axis] == 1) {
      targets[axis] = -1;
    } else if (targets[axis] != axis) {
      isIdentity = false;
    }
  }
  return isIdentity ? settle(x) : make(arrangePrimitive, x, {targets, shape});
}

Value broadcastTo(const Value& x, const Shape& shape) {
  if (x.shape() == shape) return settle(x);
  Symbols& symbols = x.symbols();
  const int64_t added = std::ssize(shape) - x.rank();
  Axes targets = axisRange(added, std::ssize(shape));
  for (int axis = 0; axis < x.rank(); ++axis) {
    const Dim size = symbols.resolve(x.shape()[axis]);
    if (added >= 0 && size != 1 && symbols.equal(size, shape[added + axis])) continue;
    if (added < 0 || !symbols.equal(size, 1)) {
      fail(ErrorKind::Shape, "the shape ", describeShape(x), " does not broadcast to ",
           symbols.describe(shape), ". Counted from the last axis, its sizes must be equal or 1.");
    }
    targets[axis] = -1;
  }
  return arrange(x, targets, shape);
}

Value permute(const Value& x, const Axes& order) {
  if (std::ssize(order) != x.rank()) {
    fail(ErrorKind::Shape, "the order has length ", order.size(), ", but the shape is ",
         describeShape(x), ". Name every axis once.");
  }
  Axes targets(order.size());
  int64_t target = 0;
  for (const int64_t axis : checkedAxes(order, x.rank())) targets[axis] = target++;
  return arrange(x, targets, sizesAlong(x, order));
}

Value reshape(const Value& x, Shape shape) {
  Symbols& symbols = x.symbols();
  shape = symbols.resolve(shape);
  if (const auto open = std::find(shape.begin(), shape.end(), -1); open != shape.end()) {
    *open = missingSize(x, shape, *open);
  }
  // Making the node checks the sizes, even where a simpler one then stands in for it.
  const Value source = x.node().primitive == &reshapePrimitive ? x.operand(0) : x;
  const Value general = make(reshapePrimitive, source, {{}, shape});
  if (isUniform(source)) return refill(source, shape);

  Axes targets;
  const auto pastOnes = [&](int64_t axis) {
    while (axis < general.rank() && general.shape()[axis] == 1) ++axis;
    return axis;
  };
  int64_t next = pastOnes(0);
  for (const Dim& size : symbols.resolve(source.shape())) {
    targets.push_back(size == 1 ? -1 : next);
    if (size == 1) continue;
    if (next == general.rank() || general.shape()[next] != size) return general;
    next = pastOnes(next + 1);
  }
  return next == general.rank() ? arrange(source, targets, shape) : general;
}

bool isUniform(const Value& x) {
  return x.rank() == 0 || (x.node().primitive == &arrangePrimitive && x.operand(0).rank() == 0);
}

Value refill(const Value& x, const Shape& shape) {
  return arrange(x.rank() == 0 ? x : x.operand(0), {}, shape);
}

Value unstretched(const Value& x) {
  if (x.node().primitive != &arrangePrimitive) return {};
  Axes targets = x.node().attributes.integers;
  for (int64_t& target : targets) {
    if (target == 0) return {};
    if (target > 0) --target;
  }
  return arrange(x.operand(0), targets, part(x.shape(), 1, x.rank()));
}

}  // namespace treejit::ops
