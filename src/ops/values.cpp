#include <cmath>

#include "ops/families.h"

namespace treejit::ops {
namespace {

const Primitive constantPrimitive{
    .name = "constant",
    .kind = PrimitiveClass::Constant,
    .infer =
        [](Graph&, const Node& node) {
          const Attributes& attributes = node.attributes;
          const DType dtype = attributes.dtype;
          checkNode(node, node.operands.empty() && attributes.integers.size() == 1 &&
                              !isComplex(dtype) && !(isFloat(dtype) && isStorageOnly(dtype)));
          const auto bits = static_cast<uint64_t>(attributes.integers[0]);
          checkNode(node, byteSize(dtype) == 8 || bits <= (dtype == DType::Bool ? 1 : 0xFFFFFFFF));
          return TensorType{dtype, {}};
        },
};

TensorType inferCounter(Graph& graph, const Node& node) {
  const Shape& dims = node.attributes.dims;
  checkNode(node, node.operands.empty() && dims.size() == 1);
  if (node.primitive->kind == PrimitiveClass::Size) return {DType::Int32, {}};
  checkSizes(graph.symbols(), dims);
  return {DType::Int32, dims};
}

const Primitive sizePrimitive{.name = "size", .kind = PrimitiveClass::Size, .infer = inferCounter};
const Primitive iotaPrimitive{.name = "iota", .kind = PrimitiveClass::Iota, .infer = inferCounter};

Value constantWithBits(Graph& graph, uint64_t bits, DType dtype) {
  return graph.add(constantPrimitive, {}, {{static_cast<int64_t>(bits)}, {}, dtype});
}

Value weakened(Value x, Weakness weakness) {
  x.weakness = weakness;
  return x;
}

constexpr const Primitive* primitives[] = {&inputPrimitive, &constantPrimitive, &sizePrimitive,
                                           &iotaPrimitive};

}  // namespace

constinit const Family valuesFamily{{}, primitives};

void checkHolds(DType dtype, double number) {
  const double limit = std::ldexp(1, (byteSize(dtype) * 8) - (isSigned(dtype) ? 1 : 0));
  if (number != std::trunc(number) || number >= limit || number < (isSigned(dtype) ? -limit : 0)) {
    fail(ErrorKind::DType, dtypeName(dtype), " cannot hold the number ", numberText(number),
         ". Use a dtype that can, converting the tensor with astype.");
  }
}

Value constant(Graph& graph, double number, DType dtype) {
  if (isComplex(dtype)) return astype(constant(graph, number, realPartOf(dtype)), dtype);
  if (isFloat(dtype) && isStorageOnly(dtype)) {
    const bool fitsSingle = static_cast<float>(number) == number;
    return astype(constant(graph, number, fitsSingle ? DType::Float32 : DType::Float64), dtype);
  }
  if (isInteger(dtype)) checkHolds(dtype, number);
  return constantWithBits(graph, kernel::bitsOf(kernel::valueTypeOf(dtype), number), dtype);
}

Value full(Graph& graph, const Shape& shape, double number, DType dtype) {
  return broadcastTo(constant(graph, number, dtype), shape);
}

Value fullLike(const Value& like, double number) {
  return full(*like.graph, like.shape(), number, like.dtype());
}

Value iota(Graph& graph, const Dim& count) { return graph.add(iotaPrimitive, {}, {{}, {count}}); }

Value positions(Graph& graph, const Shape& shape, int64_t axis) {
  axis = checkedAxis(axis, std::ssize(shape));
  return arrange(iota(graph, shape[axis]), {axis}, shape);
}

Value weakNumber(Graph& graph, double number) {
  const bool isWhole = std::isfinite(number) && number == std::trunc(number);
  return weakened(constant(graph, number, DType::Float64),
                  isWhole ? Weakness::Integer : Weakness::Float);
}

Value weakLike(const Value& like, double number) { return weakNumber(*like.graph, number); }

Value weakInteger(Graph& graph, int64_t number) {
  return weakened(constantWithBits(graph, number, DType::Int64), Weakness::Integer);
}

Value weakSize(Graph& graph, const Dim& size) {
  const Dim resolved = graph.symbols().resolve(size);
  if (resolved.isConstant()) return weakInteger(graph, resolved.constant());
  return weakened(graph.add(sizePrimitive, {}, {{}, {resolved}}), Weakness::Integer);
}

std::optional<double> constantOf(const Value& x) {
  if (!isUniform(x)) return std::nullopt;
  const Node& node = x.rank() == 0 ? x.node() : x.operand(0).node();
  if (node.primitive != &constantPrimitive) return std::nullopt;
  return kernel::numberOf(kernel::valueTypeOf(node.type.dtype), node.attributes.integers[0]);
}

Value promoteTo(const Value& x, DType dtype) {
  if (isComplex(dtype) && !isComplex(x.dtype())) {
    return promoteReal(promoteTo(x, realPartOf(dtype)));
  }
  const Value strong = weakened(x, Weakness::None);
  if (x.weakness == Weakness::None || x.dtype() == dtype) return astype(strong, dtype);
  const Node& node = x.node();
  if (node.primitive == &constantPrimitive) {
    // A bigint keeps all its bits.
    const int64_t bits = node.attributes.integers[0];
    if (x.dtype() == DType::Int64 && dtype == DType::UInt64 && bits >= 0) {
      return constantWithBits(*x.graph, bits, dtype);
    }
    return constant(*x.graph, *constantOf(x), dtype);
  }
  if (node.primitive == &sizePrimitive && isInteger(dtype) && byteSize(dtype) < 4) {
    const Dim& size = node.attributes.dims[0];
    if (!x.symbols().atMost(size, 127)) {
      return constant(*x.graph, static_cast<double>(x.symbols().pin(size)), dtype);
    }
  }
  return astype(strong, dtype);
}

Value settle(const Value& x) {
  return x.weakness == Weakness::None ? x : promoteTo(x, x.graph->defaultFloat);
}

Value inexact(const Value& x) { return promoteTo(x, commonInexactDType({&x, 1})); }

DType commonDType(std::span<const Value> operands) {
  std::optional<DType> common;
  Weakness weakness = Weakness::None;
  for (const Value& operand : operands) {
    weakness = std::max(weakness, operand.weakness);
    if (operand.weakness != Weakness::None) continue;
    const DType dtype = operand.dtype();
    if (common && *common != dtype) {
      checkDType(*common, bools | numbers);
      checkDType(dtype, bools | numbers);
    }
    common = promote(common.value_or(dtype), dtype);
  }
  if (!common || (weakness == Weakness::Float && !isInexact(*common))) {
    return operands[0].graph->defaultFloat;
  }
  return weakness == Weakness::Integer && *common == DType::Bool ? DType::Int32 : *common;
}

DType commonInexactDType(std::span<const Value> operands) {
  const DType common = commonDType(operands);
  checkDType(common, bools | numbers);
  if (isInexact(common)) return common;
  return common == DType::Int64 ? DType::Float64 : operands[0].graph->defaultFloat;
}

}  // namespace treejit::ops
