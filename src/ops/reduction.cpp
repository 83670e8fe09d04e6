// The reducing primitives.
#include "ops/families.h"

namespace treejit::ops {
namespace {

TensorType inferReduce(Graph& graph, const Node& node, unsigned allowed) {
  const TensorType& type = firstOperand(graph, node, 1);
  const Axes& axes = node.attributes.integers;
  checkDType(type.dtype, allowed);
  const Axes kept = otherAxes(axes, type.rank());
  checkNode(node, !axes.empty() && axes == otherAxes(kept, type.rank()));
  return {type.dtype, sizesAlong({&graph, node.operands[0]}, kept)};
}

Value batchReduce(const Node& node, std::span<const Value> operands) {
  return make(*node.primitive, operands, {behindBatch(node.attributes.integers, false)});
}

constexpr Primitive reducing(std::string_view name, Opcode opcode,
                             decltype(Primitive::pullback) pullback) {
  const auto inferSum = [](Graph& graph, const Node& node) {
    return inferReduce(graph, node, bools | numbers);
  };
  const auto inferOther = [](Graph& graph, const Node& node) {
    return inferReduce(graph, node, bools | reals);
  };
  return {.name = name,
          .kind = PrimitiveClass::Reduce,
          .infer = opcode == Opcode::Add ? +inferSum : +inferOther,
          .pullback = pullback,
          .batch = batchReduce,
          .opcode = opcode};
}

// The reduced axes merged into a last one.
Value asRows(const Value& x, const Axes& axes) {
  const Axes kept = otherAxes(axes, x.rank());
  return reshape(permute(x, joined(kept, axes)),
                 joined(sizesAlong(x, kept), Shape{countAlong(x, axes)}));
}

constexpr Primitive sumPrimitive =
    reducing("sum", Opcode::Add, [](const Value& y, const Value& cotangent, size_t) {
      return spread(cotangent, y.operand(0), y.node().attributes.integers);
    });

// Multiplies the other elements out, as dividing the product fails where one is 0.
constexpr Primitive prodPrimitive =
    reducing("prod", Opcode::Mul, [](const Value& y, const Value& cotangent, size_t) {
      const Value x = y.operand(0);
      const Axes& axes = y.node().attributes.integers;
      const Value rows = asRows(x, axes);
      const Value others = productBefore(rows) * flip(productBefore(flip(rows, {-1})), {-1});
      const Axes order = joined(otherAxes(axes, x.rank()), axes);
      return spread(cotangent, x, axes) *
             arrange(reshape(others, sizesAlong(x, order)), order, x.shape());
    });

// Elements that tie share the cotangent.
Value pullExtreme(const Value& y, const Value& cotangent, size_t) {
  const Value x = y.operand(0);
  const Axes& axes = y.node().attributes.integers;
  const Value wins = equal(x, spread(y, x, axes));
  return where(wins, spread(cotangent / sum(astype(wins, x.dtype()), axes), x, axes), 0);
}

constexpr Primitive maxPrimitive = reducing("max", Opcode::Max, pullExtreme);
constexpr Primitive minPrimitive = reducing("min", Opcode::Min, pullExtreme);
constexpr Primitive peakPrimitive = reducing("peak", Opcode::PseudoMax, nullptr);

Value reduce(const Primitive& primitive, const Value& x, const Axes& axes) {
  if (axes.empty()) return x;
  const Axes kept = otherAxes(checkedAxes(axes, x.rank()), x.rank());
  return make(primitive, x, {otherAxes(kept, x.rank())});
}

constexpr const Primitive* primitives[] = {&sumPrimitive, &prodPrimitive, &maxPrimitive,
                                           &minPrimitive, &peakPrimitive};

}  // namespace

constinit const Family reductionFamily{{}, primitives};

Value sum(const Value& x, const Axes& axes) { return reduce(sumPrimitive, x, axes); }
Value max(const Value& x, const Axes& axes) { return reduce(maxPrimitive, x, axes); }
Value min(const Value& x, const Axes& axes) { return reduce(minPrimitive, x, axes); }
Value peak(const Value& x, const Axes& axes) {
  checkDType(x.dtype(), floats);
  return axes.empty() ? stopGradient(x) : reduce(peakPrimitive, x, axes);
}

Value prod(const Value& x, const Axes& axes) {
  if (!isComplex(x.dtype())) return reduce(prodPrimitive, x, axes);
  const Value products = runningProduct(withInitial(asRows(x, checkedAxes(axes, x.rank())), 1));
  return elementAt(products, -1, products.shape().back() - 1);
}

Value mean(const Value& x, const Axes& axes) {
  return sum(inexact(x), axes) / weakSize(*x.graph, countAlong(x, axes));
}

Value spread(const Value& reduced, const Value& x, const Axes& axes) {
  return arrange(reduced, otherAxes(checkedAxes(axes, x.rank()), x.rank()), x.shape());
}

Value widened(const Value& x) {
  if (x.dtype() == DType::UInt8) return astype(x, DType::UInt32);
  return x.dtype() == DType::Bool ? astype(x, DType::Int32) : x;
}

}  // namespace treejit::ops
