// Changes of dtype.
#include "ops/families.h"
#include "ops/half.h"

namespace treejit::ops {
namespace {

bool isHalf(DType dtype) { return isFloat(dtype) && isStorageOnly(dtype); }

ValueId lowerConvert(kernel::Builder& builder, const Graph& graph, const Node& node,
                     std::span<const ValueId> operands) {
  const DType from = graph[node.operands[0]].type.dtype;
  const DType to = node.type.dtype;
  const ValueId value = isHalf(from) ? widenHalf(builder, operands[0], from) : operands[0];
  if (isHalf(to)) return narrowToHalf(builder, value, to);
  const ValueId converted = builder.convert(value, kernel::valueTypeOf(to));
  if (!isFloat(from) || !isInteger(to) || byteSize(to) >= 4) return converted;
  const int limit = 1 << ((byteSize(to) * 8) - (isSigned(to) ? 1 : 0));
  const ValueId capped =
      builder.apply(Opcode::Min, converted, builder.constant(DType::Int32, limit - 1));
  return builder.apply(Opcode::Max, capped,
                       builder.constant(DType::Int32, isSigned(to) ? -limit : 0));
}

// dtype: the result's. A complex one comes from a complex operand, or from its own real part.
const Primitive convertPrimitive{
    .name = "convert",
    .infer =
        [](Graph& graph, const Node& node) {
          const TensorType& type = firstOperand(graph, node, 1);
          const DType to = node.attributes.dtype;
          checkNode(node, isComplex(type.dtype) == isComplex(to) || type.dtype == realPartOf(to));
          return TensorType{to, type.shape};
        },
    .pullback = [](const Value& y, const Value& cotangent,
                   size_t) { return astype(cotangent, y.operand(0).dtype()); },
    .expand =
        [](const Node& node, std::span<const Value> operands) {
          const DType dtype = realPartOf(node.type.dtype);
          return complex(astype(real(operands[0]), dtype), astype(imag(operands[0]), dtype));
        },
    .scalar = lowerConvert,
};

// dtype: the result's, as wide as the operand's.
const Primitive bitcastPrimitive{
    .name = "bitcast",
    .infer =
        [](Graph& graph, const Node& node) {
          const TensorType& type = firstOperand(graph, node, 1);
          const DType to = node.attributes.dtype;
          checkNode(node, byteSize(to) == byteSize(type.dtype) && byteSize(to) >= 4 &&
                              !isComplex(to) && !isComplex(type.dtype));
          return TensorType{to, type.shape};
        },
    .scalar =
        [](kernel::Builder& builder, const Graph&, const Node& node,
           std::span<const ValueId> operands) {
          return builder.bitcast(operands[0], node.type.dtype);
        },
};

constexpr Op rows[] = {
    /// Converts to another dtype. Floats truncate and saturate to integers, and NaN gives 0.
    {"astype", "x: Operand, dtype: DType",
     [](Call& call) { call.give(astype(call.operand(0), call.dtype(1))); }},
};

constexpr const Primitive* primitives[] = {&convertPrimitive, &bitcastPrimitive};

}  // namespace

constinit const Family conversionFamily{rows, primitives};

Value astype(const Value& x, DType dtype) {
  const DType from = x.dtype();
  if (isComplex(dtype) && !isComplex(from)) {
    const Value re = astype(x, realPartOf(dtype));
    return complex(re, fullLike(re, 0));
  }
  if (x.weakness != Weakness::None) return promoteTo(x, dtype);
  if (from == dtype) return x;
  if (isComplex(from) && !isComplex(dtype)) {
    return dtype == DType::Bool ? ~equal(x, 0) : astype(real(x), dtype);
  }
  return make(convertPrimitive, x, {.dtype = dtype});
}

Value bitcast(const Value& x, DType dtype) { return make(bitcastPrimitive, x, {.dtype = dtype}); }

Value promoteReal(const Value& x) {
  return make(convertPrimitive, x, {.dtype = complexOf(x.dtype())});
}

bool isPromotedReal(const Value& x) {
  return x.node().primitive == &convertPrimitive && isComplex(x.dtype()) &&
         !isComplex(x.operand(0).dtype());
}

}  // namespace treejit::ops
