// Tensors made of others side by side.
#include "ops/families.h"

namespace treejit::ops {
namespace {

TensorType inferConcat(Graph& graph, const Node& node) {
  TensorType type = firstOperand(graph, node, node.operands.size());
  const Axes& axes = node.attributes.integers;
  const Shape& offsets = node.attributes.dims;
  checkNode(node, axes.size() == 1 && axes[0] >= 0 && axes[0] < type.rank() &&
                      offsets.size() == node.operands.size());
  Symbols& symbols = graph.symbols();
  Dim total;
  for (size_t index = 0; index < offsets.size(); ++index) {
    const TensorType& next = graph[node.operands[index]].type;
    checkNode(node, next.dtype == type.dtype && next.rank() == type.rank() &&
                        symbols.equal(offsets[index], total));
    type.shape[axes[0]] = next.shape[axes[0]];
    checkNode(node, symbols.equal(next.shape, type.shape));
    total = total + symbols.resolve(next.shape[axes[0]]);
  }
  type.shape[axes[0]] = total;
  return type;
}

// integers: {the axis}. dims: where each operand starts along it.
const Primitive concatPrimitive{
    .name = "concat",
    .kind = PrimitiveClass::Assemble,
    .infer = inferConcat,
    .pullback =
        [](const Value& y, const Value& cotangent, size_t operand) {
          const Axes& axes = y.node().attributes.integers;
          const Shape& offsets = y.node().attributes.dims;
          return sliceAxis(cotangent, axes[0], offsets[operand],
                           y.operand(operand).shape()[axes[0]]);
        },
    .batch =
        [](const Node& node, std::span<const Value> operands) {
          return concat(operands, node.attributes.integers[0] + 1);
        },
    .writes =
        [](const Graph&, const Node& node) {
          std::vector<Write> writes;
          for (const Dim& offset : node.attributes.dims) {
            writes.push_back({static_cast<int>(writes.size()), identityMap(node.type.rank())});
            writes.back().map[node.attributes.integers[0]].offset = offset;
          }
          return writes;
        },
};

// Sizes must agree but along `freeAxis`.
void checkAlike(std::span<const Value> parts, int64_t freeAxis) {
  const Value& first = parts[0];
  Symbols& symbols = first.symbols();
  for (const Value& next : parts) {
    bool agrees = next.rank() == first.rank();
    for (int axis = 0; agrees && axis < first.rank(); ++axis) {
      agrees = axis == freeAxis || symbols.equal(next.shape()[axis], first.shape()[axis]);
    }
    if (agrees) continue;
    fail(ErrorKind::Shape, "tensor 0 has shape ", describeShape(first), ", but tensor ",
         &next - &first, " has ", describeShape(next), ". Their sizes must agree",
         freeAxis < 0 ? cat(".") : cat(", except along axis ", freeAxis, "."));
  }
}

void padRow(Call& call) {
  const Value x = call[0];
  const std::span<const Argument> items = call.items(1);
  const bool isForAll = call.argument(1).kind != Argument::Kind::List;
  if (!isForAll && std::ssize(items) != x.rank()) {
    call.refuse(1, cat("one item for each axis of ", describeShape(x)));
  }
  Shape widths;
  for (int axis = 0; axis < x.rank(); ++axis) {
    widths = joined(widths, call.pair(1, items[isForAll ? 0 : axis]));
  }
  call.give(pad(x, widths, call.operand(2, 0)));
}

constexpr Op rows[] = {
    /// Joins tensors along an axis that they have.
    {"concat", "xs: readonly Operand[], axis?: number",
     [](Call& call) { call.give(concat(call.operands(0), call.integer(1))); }},
    /// Joins tensors of one shape along a new axis.
    {"stack", "xs: readonly Operand[], axis?: number",
     [](Call& call) { call.give(stack(call.operands(0), call.integer(1))); }},
    /// Surrounds x with a value. The widths are one size, or for each axis a size or [before,
    /// after].
    {"pad", "x: Operand, widths: Size | readonly Sizes[], value?: Operand", padRow},
};

constexpr const Primitive* primitives[] = {&concatPrimitive};

}  // namespace

constinit const Family assembleFamily{rows, primitives};

Value concat(std::span<const Value> parts, int64_t axis) {
  axis = checkedAxis(axis, parts[0].rank());
  checkAlike(parts, axis);
  const DType dtype = commonDType(parts);
  Values operands;
  Attributes attributes{{axis}};
  Dim total;
  for (const Value& next : parts) {
    operands.push_back(promoteTo(next, dtype));
    attributes.dims.push_back(total);
    total = next.symbols().shorten(total + next.shape()[axis]);
  }
  return operands.size() == 1 ? operands[0] : make(concatPrimitive, operands, attributes);
}

Value concat(const Value& first, const Value& second, int64_t axis) {
  const Value parts[] = {first, second};
  return concat(parts, axis);
}

Value stack(std::span<const Value> parts, int64_t axis) {
  checkAlike(parts, -1);
  const DType dtype = commonDType(parts);
  Values layers;
  for (const Value& next : parts) layers.push_back(expandDims(promoteTo(next, dtype), {axis}));
  return concat(layers, axis);
}

Value stack(const Value& first, const Value& second, int64_t axis) {
  const Value parts[] = {first, second};
  return stack(parts, axis);
}

Value pad(const Value& x, const Shape& widths, const Value& fill) {
  if (widths == Shape(widths.size())) return x;
  for (const Dim& width : widths) {
    if (!x.symbols().atMost(0, width))
      fail(ErrorKind::Value, "a padding is ", sizeText(x.symbols(), width),
           ". Give 0 or more, and crop with slice.");
  }
  Window window = Window::whole(x.shape());
  Shape shape = x.shape();
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    window.offsets[axis] = widths[2 * axis];
    shape[axis] = shape[axis] + widths[2 * axis] + widths[(2 * axis) + 1];
  }
  return embed(broadcastTo(astype(fill, x.dtype()), shape), x, window, false);
}

}  // namespace treejit::ops
