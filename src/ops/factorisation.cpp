// Small dense linear systems.
#include "ops/families.h"

namespace treejit::ops {
namespace {

TensorType checkSquare(Graph& graph, const Node& node, size_t count, unsigned allowed) {
  const TensorType& type = firstOperand(graph, node, count);
  checkDType(type.dtype, allowed);
  if (type.rank() < 2 || !graph.symbols().equal(type.shape.back(), type.shape[type.rank() - 2])) {
    fail(ErrorKind::Shape, "the shape ", graph.symbols().describe(type.shape),
         " is not that of square matrices. Make the last two sizes equal.");
  }
  return type;
}

// Right only for symmetric changes, which are all that `cholesky` lets through.
Value pullCholesky(const Value& lower, const Value& cotangent, size_t) {
  const Value upper = matrixTranspose(lower);
  const Value product = matmul(upper, cotangent);
  const Value halved = (tril(product) + tril(product, -1)) * 0.5;
  return solve(upper, matrixTranspose(solve(upper, halved)));
}

const Primitive choleskyPrimitive{
    .name = "cholesky",
    .kind = PrimitiveClass::Routine,
    .infer = [](Graph& graph, const Node& node) { return checkSquare(graph, node, 1, floats); },
    .pullback = pullCholesky,
    .batch = batchUnchanged,
    .routine = kernel::Routine::Cholesky,
};

// A complex system is a real one of twice the size.
Value expandSolve(const Node&, std::span<const Value> operands) {
  const Value re = real(operands[0]);
  const Value im = imag(operands[0]);
  const Value both = solve(concat(concat(re, -im, -1), concat(im, re, -1), -2),
                           concat(real(operands[1]), imag(operands[1]), -2));
  const Dim& size = re.shape().back();
  return complex(sliceAxis(both, -2, 0, size), sliceAxis(both, -2, size, size));
}

const Primitive solvePrimitive{
    .name = "solve",
    .kind = PrimitiveClass::Routine,
    .infer =
        [](Graph& graph, const Node& node) {
          TensorType type = checkSquare(graph, node, 2, inexacts);
          const TensorType& right = graph[node.operands[1]].type;
          checkNode(node, right.dtype == type.dtype && right.rank() == type.rank());
          type.shape.back() = right.shape.back();
          checkNode(node, graph.symbols().equal(type.shape, right.shape));
          return type;
        },
    .pullback =
        [](const Value& y, const Value& cotangent, size_t operand) {
          const Value right = solve(matrixTranspose(y.operand(0)), cotangent);
          return operand == 1 ? right : -matmul(right, matrixTranspose(y));
        },
    .batch = batchUnchanged,
    .expand = expandSolve,
    .routine = kernel::Routine::Solve,
};

Value inv(const Value& x) { return solve(x, eye(*x.graph, sizeAlong(x, -2), DType::Bool)); }

constexpr Op rows[] = {
    /// The lower triangular L with L Lᵀ equal to the symmetric part of x; NaN if there is none.
    {"cholesky", "x: Operand", unaryOp<cholesky>},
    /// The x for which matmul(a, x) is b, by LU with partial pivoting. b may be a vector. On the
    /// CPU a triangular a, such as a Cholesky factor, takes only substitution.
    {"solve", "a: Operand, b: Operand", [](Call& call) { call.give(solve(call[0], call[1])); }},
    /// The inverse of square matrices.
    {"inv", "x: Operand", unaryOp<inv>},
};

constexpr const Primitive* primitives[] = {&choleskyPrimitive, &solvePrimitive};

}  // namespace

constinit const Family factorisationFamily{rows, primitives};

Value cholesky(const Value& x) {
  const Value matrix = inexact(x);
  // Refuses other shapes before they can broadcast with their transposes.
  make(choleskyPrimitive, matrix);
  return make(choleskyPrimitive, matrix * 0.5 + matrixTranspose(matrix) * 0.5);
}

Value solve(const Value& matrix, const Value& right) {
  if (right.rank() == 1) return elementAt(solve(matrix, expandDims(right, {1})), -1, 0);
  Symbols& symbols = matrix.symbols();
  if (!symbols.equal(sizeAlong(matrix, -2), sizeAlong(right, -2))) {
    fail(ErrorKind::Shape, "a has shape ", describeShape(matrix), " and b ", describeShape(right),
         ". Give them the same number of rows.");
  }
  Value operands[] = {matrix, right};
  const DType dtype = commonInexactDType(operands);
  const Shape batch = broadcastShapes(symbols, part(matrix.shape(), 0, matrix.rank() - 2),
                                      part(right.shape(), 0, right.rank() - 2));
  for (Value& operand : operands) {
    operand = broadcastTo(promoteTo(operand, dtype), joined(batch, sizesAlong(operand, {-2, -1})));
  }
  return make(solvePrimitive, operands);
}

}  // namespace treejit::ops
