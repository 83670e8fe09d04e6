#include "ops/rules.h"

#include <algorithm>
#include <bit>
#include <limits>

#include "ops/elementwise.h"
#include "ops/shaping.h"

namespace treejit::ops {

void checkDType(DType dtype, unsigned allowed) {
  if (isStorageOnly(dtype)) {
    fail(ErrorKind::DType, dtypeName(dtype),
         " is for storage only. Convert it first, as in astype('",
         isFloat(dtype) ? "float32" : "int64", "').");
  }
  if ((allowed >> static_cast<unsigned>(kindOf(dtype)) & 1U) != 0) return;
  const bool isLogical = (allowed & floats) == 0;
  fail(ErrorKind::DType, "it is not defined for ", dtypeName(dtype), ". ",
       isComplex(dtype) && !isLogical ? "Take real, imag or abs first."
       : isLogical                    ? "Convert to an integer dtype with astype."
                                      : "Convert to a float dtype with astype.");
}

void checkSizes(Symbols& symbols, std::span<const Dim> shape) {
  for (const Dim& size : shape) {
    if (!symbols.atMost(0, size)) {
      fail(ErrorKind::Shape, "the shape ", symbols.describe(shape),
           " has a negative size. Sizes are 0 or more.");
    }
    if (size.constant() > std::numeric_limits<int32_t>::max()) {
      fail(ErrorKind::Limit, "the shape ", symbols.describe(shape),
           " is too large: one tensor must stay under 2 GiB. Work in batches.");
    }
  }
}

std::string sizeText(const Symbols& symbols, const Dim& size) {
  const std::optional<int64_t> example = symbols.example(size);
  return (example ? Dim(*example) : size).text(symbols.names());
}

void checkNode(const Node& node, bool isWellFormed) {
  if (!isWellFormed) {
    fail(ErrorKind::Format, "the operands or attributes of a ", node.primitive->name,
         " node do not fit it. If it comes from a file, save the function again.");
  }
}

const TensorType& firstOperand(const Graph& graph, const Node& node, size_t count) {
  checkNode(node, count > 0 && node.operands.size() == count);
  return graph[node.operands[0]].type;
}

bool areDistinctAxes(const Axes& axes, int64_t rank) {
  uint64_t seen = 0;
  for (const int64_t axis : axes) {
    if (axis == -1) continue;
    if (axis < 0 || axis >= rank || axis >= 64 || (seen >> axis & 1U) != 0) return false;
    seen |= uint64_t{1} << axis;
  }
  return true;
}

TensorType inferElementwise(Graph& graph, const Node& node, size_t count, unsigned allowed) {
  const TensorType& type = firstOperand(graph, node, count);
  checkDType(type.dtype, allowed);
  const TensorType& last = graph[node.operands.back()].type;
  checkNode(node, last.dtype == type.dtype && graph.symbols().equal(last.shape, type.shape));
  return type;
}

TensorType inferRows(Graph& graph, const Node& node, unsigned allowed) {
  TensorType type = inferElementwise(graph, node, 1, allowed);
  checkNode(node, type.rank() > 0 && byteSize(type.dtype) >= 4);
  return type;
}

ValueId applyOpcode(kernel::Builder& builder, const Graph&, const Node& node,
                    std::span<const ValueId> operands) {
  return builder.apply(node.primitive->opcode, operands[0],
                       operands.size() > 1 ? operands[1] : kernel::noValue,
                       operands.size() > 2 ? operands[2] : kernel::noValue);
}

ValueId applyFunction(kernel::Builder& builder, math::Function function,
                      std::span<const ValueId> operands) {
  return builder.add(
      {Opcode::Math,
       builder.typeOf(operands[0]),
       {operands[0], operands.size() > 1 ? operands[1] : kernel::noValue, kernel::noValue},
       static_cast<uint64_t>(function)});
}

Value batchUnchanged(const Node& node, std::span<const Value> operands) {
  return make(*node.primitive, operands, node.attributes);
}

Axes behindBatch(const Axes& axes, bool withBatch) {
  Axes shifted(withBatch ? 1 : 0);
  for (const int64_t axis : axes) shifted.push_back(axis < 0 ? axis : axis + 1);
  return shifted;
}

Shape batchedShape(const Value& batch, const Shape& shape) {
  return joined({batch.shape()[0]}, shape);
}

IndexMap mapFollowing(const Axes& sources, int rank) {
  return followAxes(std::vector<int>(sources.begin(), sources.end()), rank);
}

Value make(const Primitive& primitive, std::span<const Value> operands,
           const Attributes& attributes) {
  std::vector<NodeId> ids;
  for (const Value& operand : operands) ids.push_back(settle(operand).id);
  return operands[0].graph->add(primitive, std::move(ids), attributes);
}

Value make(const Primitive& primitive, const Value& x, const Attributes& attributes) {
  return make(primitive, std::span(&x, 1), attributes);
}

Value make(const Primitive& primitive, const Value& x) { return make(primitive, x, {}); }

Value makeInexact(const Primitive& primitive, const Value& x) {
  return make(primitive, inexact(x));
}

Value make(const Primitive& primitive, const Pair& operands) {
  return make(primitive, operands.values);
}

Pair::Pair(const Value& x, const Value& y, bool makesInexact) : values{x, y} {
  const DType dtype = makesInexact ? commonInexactDType(values) : commonDType(values);
  const Shape shape = broadcastShapes(x.symbols(), x.shape(), y.shape());
  for (Value& value : values) value = broadcastTo(promoteTo(value, dtype), shape);
}

int64_t powerOfTwoAbove(Symbols& symbols, const Dim& size) {
  const std::optional<int64_t> example = symbols.example(size);
  if (!example) return int64_t{1} << 31;
  // A symbolic size gets room to grow, as a step more costs less than a trace.
  const auto bound = static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(*example)));
  const int64_t roomy = symbols.resolve(size).isConstant() ? bound : std::max<int64_t>(bound, 256);
  symbols.atMost(size, roomy);
  return roomy;
}

Shape joined(const Shape& first, const Shape& second) {
  Shape both = first;
  for (const Dim& size : second) both.push_back(size);
  return both;
}

Axes joined(const Axes& first, const Axes& second) {
  Axes both = first;
  for (const int64_t axis : second) both.push_back(axis);
  return both;
}

Shape part(const Shape& shape, size_t from, size_t to) {
  return {shape.data() + from, shape.data() + to};
}

}  // namespace treejit::ops
