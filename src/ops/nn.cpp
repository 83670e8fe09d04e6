// Activations and normalisations.
#include <numbers>

#include "ops/families.h"

namespace treejit::ops {
namespace {

// A primitive, so that its pullback needs only its result, which the next layer keeps anyway.
const Primitive reluPrimitive{
    .name = "relu",
    .infer = sameType<1, reals>,
    .pullback = [](const Value& y, const Value& cotangent,
                   size_t) { return where(y > 0, cotangent, 0); },
    .scalar =
        [](kernel::Builder& builder, const Graph&, const Node&, std::span<const ValueId> operands) {
          const ValueId zero = builder.constant(builder.typeOf(operands[0]), 0);
          return builder.apply(Opcode::Select, builder.apply(Opcode::LessEqual, operands[0], zero),
                               zero, operands[0]);
        },
};

// A primitive, as the pullback of 1 / (1 + exp(-x)) overflows.
const Primitive sigmoidPrimitive{
    .name = "sigmoid",
    .infer = sameType<1, floats>,
    .pullback = [](const Value& y, const Value& cotangent,
                   size_t) { return cotangent * (y * (1 - y)); },
    .scalar =
        [](kernel::Builder& builder, const Graph&, const Node& node,
           std::span<const ValueId> operands) {
          const ValueId exponent =
              builder.apply(Opcode::Neg, builder.apply(Opcode::Abs, operands[0]));
          const ValueId small = applyFunction(builder, math::Function::Exp, {&exponent, 1});
          const ValueId one = builder.constant(node.type.dtype, 1);
          const ValueId isNegative =
              builder.apply(Opcode::Less, operands[0], builder.constant(node.type.dtype, 0));
          return builder.apply(Opcode::Div, builder.apply(Opcode::Select, isNegative, small, one),
                               builder.apply(Opcode::Add, one, small));
        },
    .cost = mathCost,
};

Value relu(const Value& x) { return make(reluPrimitive, x); }
Value sigmoid(const Value& x) { return makeInexact(sigmoidPrimitive, x); }

void elu(Call& call) {
  const Value x = inexact(call[0]);
  // Masking the operand too keeps an overflow out of the derivative.
  call.give(where(x > 0, x, expm1(where(x > 0, 0, x)) * call.operand(1, 1)));
}

void gelu(Call& call) {
  using std::numbers::sqrt2;
  const Value x = inexact(call[0]);
  // (1 + tanh(u)) / 2 is sigmoid(2 u), which does not cancel below 0.
  constexpr double slope = 2 * sqrt2 * std::numbers::inv_sqrtpi;
  call.give(x * (call.flag(1, true) ? sigmoid(x * (square(x) * (slope * 0.044715) + slope))
                                    : erfc(x * (-1 / sqrt2)) * 0.5));
}

Axes lastByDefault(const Call& call) { return call.has(1) ? call.integers(1) : Axes{-1}; }

Value belowPeak(const Value& given, const Axes& axes) {
  const Value x = inexact(given);
  return x - spread(peak(x, axes), x, axes);
}

void softmax(Call& call) {
  const Axes axes = lastByDefault(call);
  const Value weights = exp(belowPeak(call[0], axes));
  call.give(weights * spread(1 / sum(weights, axes), weights, axes));
}

void logSoftmax(Call& call) {
  const Axes axes = lastByDefault(call);
  const Value shifted = belowPeak(call[0], axes);
  call.give(shifted - spread(log(sum(exp(shifted), axes)), shifted, axes));
}

Value logsumexp(const Call&, const Value& given, const Axes& axes) {
  const Value x = inexact(given);
  const Value highest = peak(real(x), axes);
  const Value shift = where(isfinite(highest), highest, 0);
  return log(sum(exp(x - spread(shift, x, axes)), axes)) + shift;
}

void layerNorm(Call& call) {
  const Axes axes = call.has(3) ? call.integers(3) : Axes{-1};
  const Value x = call[0];
  checkDType(x.dtype(), reals);
  const Value centred = x - spread(mean(x, axes), x, axes);
  const Value deviation = sqrt(mean(square(centred), axes) + call.number(4, 1e-5));
  const Value scaled = centred * spread(1 / deviation, x, axes) * call.operand(1, 1);
  call.give(call.has(2) ? scaled + call.operand(2) : scaled);
}

void oneHot(Call& call) {
  const Value classes = iota(call.graph(), call.size(1));
  call.give(astype(equal(expandDims(call.indices(0), {-1}), classes), call.dtype(2)));
}

constexpr Op rows[] = {
    /// max(x, 0), with a derivative of 0 at 0.
    {"nn.relu", "x: Operand", unaryOp<relu>},
    /// 1 / (1 + exp(-x)).
    {"nn.sigmoid", "x: Operand", unaryOp<sigmoid>},
    /// x * sigmoid(x).
    {"nn.silu", "x: Operand", [](Call& call) { call.give(call[0] * sigmoid(call[0])); }},
    /// log(1 + exp(x)).
    {"nn.softplus", "x: Operand",
     [](Call& call) { call.give(logaddexp(call[0], weakNumber(call.graph(), 0))); }},
    /// x where it is positive, and elsewhere alpha * expm1(x). alpha is 1 by default.
    {"nn.elu", "x: Operand, alpha?: Operand", elu},
    /// The Gaussian error linear unit: its tanh form, unless approximate is false.
    {"nn.gelu", "x: Operand, options?: { approximate?: boolean }", gelu},
    /// exp(x) scaled to sum to 1 along axes, by default the last.
    {"nn.softmax", "x: Operand, axis?: Axes", softmax},
    /// The logarithm of `softmax`, without underflow.
    {"nn.logSoftmax", "x: Operand, axis?: Axes", logSoftmax},
    /// log(sum(exp(x))) over axes, by default all, without overflow.
    {"nn.logsumexp", "x: Operand, axis?: Axes | null, options?: { keepDims?: boolean }",
     reducingOp<logsumexp>},
    /// x with mean 0 and variance 1 along axes, by default the last, times scale, plus bias.
    {"nn.layerNorm",
     "x: Operand, scale?: Operand | null, bias?: Operand | null, "
     "options?: { axis?: Axes, epsilon?: number }",
     layerNorm},
    /// For each index, a row of zeros with a one in that place.
    {"nn.oneHot", "indices: Indices, classes: Size, dtype?: DType", oneHot},
};

constexpr const Primitive* primitives[] = {&reluPrimitive, &sigmoidPrimitive};

}  // namespace

constinit const Family nnFamily{rows, primitives};

}  // namespace treejit::ops
