// The ops behind web/encoding/ops.ts, which documents them.
#include "encoding/arithmetic.h"
#include "ops/call.h"
#include "ops/ops.h"

namespace treejit::encoding {
namespace {

using namespace ops;

Value optional(const Call& call, int slot) { return call.has(slot) ? call[slot] : Value{}; }

void kashin(Call& call) {
  const Kashin settings{call.integer(2), call.integer(3), call.number(4), call.number(5),
                        call.flag(6)};
  call.give(kashinCoefficients(call[0], call[1], settings));
}

void regroup(Call& call) {
  Value fields = flatten(call[0]);
  // A fraction is cut off. NaN and the negative ones above -1 must not pass for 0.
  if (isFloat(fields.dtype())) fields = where(fields >= 0, fields, -1);
  const Value result =
      regroupBits(astype(fields, DType::Int32), call.integer(1), call.integer(2), call.size(3));
  const Value cast = astype(result, call.dtype(4));
  call.give(isFloat(cast.dtype()) ? where(result < 0, notANumber, cast) : cast);
}

void clipByNorm(Call& call) {
  const Value row = reshape(call[0], {1, elementCount(call[0].shape())});
  const double most = call.number(1);
  const Norm norm(row);
  const Value shrunk = row / norm.largest * (most / norm.ofScaled);
  call.give(reshape(where(norm.largest * norm.ofScaled <= most, row, shrunk), call[0].shape()));
}

void clipByValue(Call& call) {
  const Value x = call[0];
  call.give(where(isinf(x), notANumber, minimum(maximum(x, call.number(1)), call.number(2))));
}

// NaN counts as large.
Value isLarge(const Call& call) {
  const Value x = call[0];
  return ~(abs(isFloat(x.dtype()) ? x : astype(x, DType::Float64)) <= call.number(1));
}

void takeLarge(Call& call) {
  Graph& graph = call.graph();
  const Value kept = astype(isLarge(call), DType::Int32);
  const Value places = where(kept > 0, runningSum(kept) - 1, INT32_MAX);
  const Value zeros = full(graph, {call.size(2)}, 0, DType::Int32);
  const Value indices = scatterAdd(zeros, places, iota(graph, kept.shape()[0]), 0);
  call.give(indices);
  call.give(take(call[0], indices, 0));
}

Value previous(const Value& x, double first) {
  return sliceAxis(withInitial(x, first), 0, 0, x.shape()[0]);
}

void countMisplaced(Call& call) {
  const Value indices = call[0];
  const Value isPast = indices >= weakSize(call.graph(), call.size(1));
  call.give(sum(astype((indices <= previous(indices, -1)) | isPast, DType::Int32), {0}));
}

constexpr Op rows[] = {
    {"rotate",
     "x:, key:, padded:", [](Call& call) { call.give(rotate(call[0], call[1], call.integer(2))); }},
    {"unrotate",
     "y:, key:, length:", [](Call& call) { call.give(unrotate(call[0], call[1], call.size(2))); }},
    {"kashin", "x:, key:, padded:, numIters:, eta:, delta:, lastIterClip:", kashin},
    {"extremes", "x:", unaryOp<extremes>},
    {"quantize", "x:, range:, top:, key?:",
     [](Call& call) { call.give(quantize(call[0], call[1], call.number(2), optional(call, 3))); }},
    {"dequantize", "levels:, range:, top:, numSummands:, key?:",
     [](Call& call) {
       call.give(dequantize(call[0], call[1], call.number(2), call.operand(3), optional(call, 4)));
     }},
    {"regroupBits", "x:, from:, to:, count:, type:", regroup},
    {"clipByNorm", "x:, norm:", clipByNorm},
    {"clipByValue", "x:, min:, max:", clipByValue},
    {"countLarge", "x:, threshold:",
     [](Call& call) { call.give(sum(astype(isLarge(call), DType::Int32), {0})); }},
    {"takeLarge", "x:, threshold:, count:", takeLarge},
    {"countMisplaced", "indices:, length:", countMisplaced},
    {"differences", "x:", [](Call& call) { call.give(call[0] - previous(call[0], 0)); }},
};

}  // namespace

const Op* findOp(std::string_view name) {
  for (const Op& op : rows) {
    if (op.name == name) return &op;
  }
  return nullptr;
}

}  // namespace treejit::encoding
