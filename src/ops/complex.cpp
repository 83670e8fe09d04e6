// Complex numbers.
//
// As in JAX, a cotangent c of z stands for the change Re(c * dz), with no conjugate. So the
// pullbacks of holomorphic functions are those of their real namesakes.
#include "ops/complex.h"

#include "ops/families.h"

namespace treejit::ops {
namespace {

const Primitive complexPrimitive{
    .name = "complex",
    .infer =
        [](Graph& graph, const Node& node) {
          TensorType type = inferElementwise(graph, node, 2, floats);
          type.dtype = complexOf(type.dtype);
          return type;
        },
    .pullback = [](const Value&, const Value& cotangent,
                   size_t operand) { return operand == 0 ? real(cotangent) : -imag(cotangent); },
};

TensorType inferPart(Graph& graph, const Node& node) {
  TensorType type = inferElementwise(graph, node, 1, complexes);
  type.dtype = realPartOf(type.dtype);
  return type;
}

const Primitive realPrimitive{
    .name = "real",
    .infer = inferPart,
    .pullback = [](const Value&, const Value& cotangent, size_t) { return promoteReal(cotangent); },
    .expand = [](const Node&, std::span<const Value> operands) { return real(operands[0]); },
};

const Primitive imagPrimitive{
    .name = "imag",
    .infer = inferPart,
    .pullback = [](const Value&, const Value& cotangent,
                   size_t) { return complex(weakLike(cotangent, 0), -cotangent); },
    .expand = [](const Node&, std::span<const Value> operands) { return imag(operands[0]); },
};

Value pairs(const Value& x);

// The bytes of a complex tensor as real [..., 2] pairs, or the reverse.
const Primitive pairsPrimitive{
    .name = "pairs",
    .kind = PrimitiveClass::View,
    .infer =
        [](Graph& graph, const Node& node) {
          TensorType type = inferElementwise(graph, node, 1, inexacts);
          if (isComplex(type.dtype))
            return TensorType{realPartOf(type.dtype), joined(type.shape, Shape{2})};
          checkNode(node, type.rank() > 0 && type.shape.back() == 2);
          type.shape.pop_back();
          type.dtype = complexOf(type.dtype);
          return type;
        },
    .pullback = [](const Value&, const Value& cotangent,
                   size_t) { return conj(pairs(conj(cotangent))); },
    .batch = batchUnchanged,
    .expand =
        [](const Node&, std::span<const Value> operands) {
          return stack(real(operands[0]), imag(operands[0]), -1);
        },
    .view = [](const Graph&, const Node&) { return std::optional<IndexMap>(); },
};

Value pairs(const Value& x) {
  return x.node().primitive == &pairsPrimitive ? x.operand(0) : make(pairsPrimitive, x);
}

constexpr Op rows[] = {
    /// The complex numbers re + i * im.
    {"complex", "re: Operand, im: Operand", binaryOp<complex>},
    /// The real part.
    {"real", "x: Operand", unaryOp<real>},
    /// The imaginary part.
    {"imag", "x: Operand", unaryOp<imag>},
    /// The complex conjugate.
    {"conj", "x: Operand", unaryOp<conj>},
    /// The argument of a complex number, from -π to π.
    {"angle", "x: Operand", [](Call& call) { call.give(atan2(imag(call[0]), real(call[0]))); }},
};

constexpr const Primitive* primitives[] = {&complexPrimitive, &realPrimitive, &imagPrimitive,
                                           &pairsPrimitive};

}  // namespace

constinit const Family complexFamily{rows, primitives};

Value complex(const Value& re, const Value& im) {
  return make(complexPrimitive, Pair(re, im, true));
}

Value real(const Value& x) {
  if (!isComplex(x.dtype())) return x;
  const bool isAtHand = x.node().primitive == &complexPrimitive || isPromotedReal(x);
  return isAtHand ? x.operand(0) : make(realPrimitive, x);
}

Value imag(const Value& x) {
  if (!isComplex(x.dtype()) || isPromotedReal(x)) return fullLike(real(x), 0);
  return x.node().primitive == &complexPrimitive ? x.operand(1) : make(imagPrimitive, x);
}

Value conj(const Value& x) { return isComplex(x.dtype()) ? complex(real(x), -imag(x)) : x; }
Value timesI(const Value& z) { return complex(-imag(z), real(z)); }
Value overI(const Value& z) { return complex(imag(z), -real(z)); }

Value inParts(const Value& z) {
  if (!isComplex(z.dtype()) || z.node().primitive == &complexPrimitive || isPromotedReal(z)) {
    return z;
  }
  const Value both = pairs(z);
  return complex(elementAt(both, -1, 0), elementAt(both, -1, 1));
}

Value asReal(const Value& x) { return isComplex(x.dtype()) ? pairs(x) : x; }
Value fromReal(const Value& x, DType dtype) { return isComplex(dtype) ? pairs(x) : x; }

Value interleaved(const Value& z) {
  return isComplex(z.dtype()) ? pairs(stack(real(z), imag(z), -1)) : z;
}

Value expandNode(const Node& node, std::span<const Value> operands) {
  if (node.primitive->expand != nullptr) return node.primitive->expand(node, operands);
  Values parts(operands.begin(), operands.end());
  bool staysReal = true;
  for (Value& operand : parts) {
    staysReal = staysReal && (!isComplex(operand.dtype()) || isPromotedReal(operand));
    operand = real(operand);
  }
  Graph& graph = *operands[0].graph;
  const Value re = rebuild(graph, node, parts);
  if (staysReal) return promoteReal(re);
  for (size_t index = 0; index < parts.size(); ++index) {
    if (isComplex(operands[index].dtype())) parts[index] = imag(operands[index]);
  }
  return complex(re, rebuild(graph, node, parts));
}

Value expandProduct(const Node& node, std::span<const Value> operands) {
  const auto times = [&](const Value& x, const Value& y) {
    const Value factors[] = {x, y};
    return node.primitive->kind == PrimitiveClass::Elementwise ? x * y
                                                               : batchUnchanged(node, factors);
  };
  const Value a = real(operands[0]);
  const Value b = imag(operands[0]);
  const Value c = real(operands[1]);
  const Value d = imag(operands[1]);
  if (isPromotedReal(operands[0])) {
    return isPromotedReal(operands[1]) ? promoteReal(times(a, c))
                                       : complex(times(a, c), times(a, d));
  }
  if (isPromotedReal(operands[1])) return complex(times(a, c), times(b, c));
  return complex(times(a, c) - times(b, d), times(a, d) + times(b, c));
}

}  // namespace treejit::ops
