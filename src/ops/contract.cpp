// Sums of products.
#include "ops/families.h"

namespace treejit::ops {
namespace {

// Up to this many products for each result, a fused loop beats the matmul kernel.
constexpr int64_t shortInnerSize = 4;

TensorType inferContract(Graph& graph, const Node& node) {
  const TensorType& left = firstOperand(graph, node, 2);
  const TensorType& right = graph[node.operands[1]].type;
  const Axes& counts = node.attributes.integers;
  checkDType(left.dtype, inexacts);
  checkNode(node, counts.size() == 2 && counts[0] >= 0 && counts[0] < maxRank && counts[1] > 0 &&
                      counts[1] < std::min(left.rank(), right.rank()) - counts[0]);
  const size_t batch = counts[0];
  const size_t rowsEnd = left.rank() - counts[1];
  const size_t columns = batch + counts[1];
  checkNode(node, left.dtype == right.dtype &&
                      graph.symbols().equal(joined(part(left.shape, 0, batch),
                                                   part(left.shape, rowsEnd, left.rank())),
                                            part(right.shape, 0, columns)));
  return {left.dtype,
          joined(part(left.shape, 0, rowsEnd), part(right.shape, columns, right.rank()))};
}

// Swaps the axes from `first` to `middle` with those after them.
Value swapGroups(const Value& x, int64_t first, int64_t middle) {
  return permute(x, joined(joined(axisRange(0, first), axisRange(middle, x.rank())),
                           axisRange(first, middle)));
}

Value pullContract(const Value& y, const Value& cotangent, size_t operand) {
  const int64_t batch = y.node().attributes.integers[0];
  const int64_t inner = y.node().attributes.integers[1];
  const Value other = y.operand(1 - operand);
  const int64_t outer = other.rank() - batch - inner;
  return operand == 0 ? contract(cotangent, swapGroups(other, batch, batch + inner), batch, outer)
                      : contract(swapGroups(other, batch, batch + outer), cotangent, batch, outer);
}

// An operand that the batch shares is not repeated: the batch joins the other's rows or columns.
Value batchContract(const Node& node, std::span<const Value> operands) {
  const int64_t batch = node.attributes.integers[0];
  const int64_t inner = node.attributes.integers[1];
  if (const Value right = unstretched(operands[1])) {
    return moveAxis(contract(moveAxis(operands[0], 0, batch), right, batch, inner), batch, 0);
  }
  if (const Value left = unstretched(operands[0])) {
    const Value right = moveAxis(operands[1], 0, batch + inner);
    return moveAxis(contract(left, right, batch, inner), left.rank() - inner, 0);
  }
  return contract(operands[0], operands[1], batch + 1, inner);
}

const Primitive contractPrimitive{
    .name = "contract",
    .kind = PrimitiveClass::Contract,
    .infer = inferContract,
    .pullback = pullContract,
    .batch = batchContract,
    .expand = expandProduct,
};

void checkInner(const Value& x, const Axes& xAxes, const Value& y, const Axes& yAxes) {
  Symbols& symbols = x.symbols();
  if (symbols.equal(sizesAlong(x, xAxes), sizesAlong(y, yAxes))) return;
  fail(ErrorKind::Shape, "the shapes ", describeShape(x), " and ", describeShape(y),
       " have inner sizes ", symbols.describe(sizesAlong(x, xAxes)), " and ",
       symbols.describe(sizesAlong(y, yAxes)),
       ", which must be equal. Transpose or reshape one of them.");
}

void tensordot(Call& call) {
  const Value x = call[0];
  const Value y = call[1];
  Axes axes[2];
  if (call.argument(2).kind == Argument::Kind::List) {
    if (call.items(2).size() != 2) call.refuse(2, "a count, or two lists of axes");
    for (size_t side = 0; side < 2; ++side) axes[side] = call.integers(2, call.items(2)[side]);
  } else {
    const int64_t count = call.integer(2, 2);
    if (count < 0 || count > maxRank) call.refuse(2, "a count of axes");
    axes[0] = axisRange(-count, 0);
    axes[1] = axisRange(0, count);
  }
  const Axes left = checkedAxes(axes[0], x.rank());
  const Axes right = checkedAxes(axes[1], y.rank());
  checkInner(x, left, y, right);
  call.give(contract(permute(x, joined(otherAxes(left, x.rank()), left)),
                     permute(y, joined(right, otherAxes(right, y.rank()))), 0, std::ssize(left)));
}

void vecdot(Call& call) {
  const int64_t axis = call.integer(2, -1);
  checkInner(call[0], {axis}, call[1], {axis});
  call.give(sum(conj(moveAxis(call[0], axis, -1)) * moveAxis(call[1], axis, -1), {-1}));
}

void cross(Call& call) {
  const int64_t axis = call.integer(2, -1);
  for (int slot = 0; slot < 2; ++slot) {
    if (!call.graph().symbols().equal(sizeAlong(call[slot], axis), 3)) {
      call.refuse(slot, "vectors of 3 elements along the axis", ErrorKind::Shape);
    }
  }
  const auto product = [&](int first, int second) {
    return elementAt(call[0], axis, first % 3) * elementAt(call[1], axis, second % 3);
  };
  Values components;
  for (int index = 1; index <= 3; ++index) {
    components.push_back(product(index, index + 1) - product(index + 1, index));
  }
  call.give(stack(components, axis));
}

constexpr Op rows[] = {
    /// The matrix product over the last two axes. Other axes broadcast, and either may be a vector.
    {"matmul", "x: Operand, y: Operand", [](Call& call) { call.give(matmul(call[0], call[1])); }},
    /// Sums products over the last axes of x and the first of y, by default 2, or over two lists.
    {"tensordot", "x: Operand, y: Operand, axes?: number | readonly Axes[]", tensordot},
    /// The dot product along an axis, by default the last, conjugating x.
    {"vecdot", "x: Operand, y: Operand, axis?: number", vecdot},
    /// The product of each element of x with each of y, as a matrix.
    {"outer", "x: Operand, y: Operand",
     [](Call& call) { call.give(contract(flatten(call[0]), flatten(call[1]), 0, 0)); }},
    /// The cross product along an axis of size 3, by default the last.
    {"cross", "x: Operand, y: Operand, axis?: number", cross},
};

constexpr const Primitive* primitives[] = {&contractPrimitive};

}  // namespace

constinit const Family contractFamily{rows, primitives};

Value contract(const Value& x, const Value& y, int64_t batchCount, int64_t innerCount) {
  Value operands[] = {x, y};
  const DType dtype = commonDType(operands);
  const int64_t rowsEnd = x.rank() - innerCount;
  const Shape columns = part(y.shape(), batchCount + innerCount, y.rank());
  const Dim innerSize = elementCount(part(x.shape(), rowsEnd, x.rank()));
  if (!isInexact(dtype) || elementCount(columns) == 1 ||
      (innerSize.isConstant() && innerSize.constant() <= shortInnerSize)) {
    const Shape all = joined(x.shape(), columns);
    const Axes rightTargets = joined(axisRange(0, batchCount), axisRange(rowsEnd, std::ssize(all)));
    return sum(arrange(x, axisRange(0, x.rank()), all) * arrange(y, rightTargets, all),
               axisRange(rowsEnd, x.rank()));
  }
  if (rowsEnd == batchCount) {
    const Value row = contract(expandDims(x, {batchCount}), y, batchCount, innerCount);
    return reshape(row, joined(part(x.shape(), 0, batchCount), columns));
  }
  for (Value& operand : operands) operand = promoteTo(operand, dtype);
  return make(contractPrimitive, operands, {{batchCount, innerCount}});
}

Value matmul(const Value& x, const Value& y) {
  checkInner(x, {-1}, y, {y.rank() > 1 ? -2 : -1});
  if (y.rank() <= 2) return contract(x, y, 0, 1);
  const size_t batchEnd = std::max(x.rank() - 2, 0);
  const Shape batch =
      broadcastShapes(x.symbols(), part(x.shape(), 0, batchEnd), part(y.shape(), 0, y.rank() - 2));
  return contract(broadcastTo(x, joined(batch, part(x.shape(), batchEnd, x.rank()))),
                  broadcastTo(y, joined(batch, sizesAlong(y, {-2, -1}))), std::ssize(batch), 1);
}

}  // namespace treejit::ops
