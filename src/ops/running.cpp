// Running totals and differences.
#include "ops/families.h"

namespace treejit::ops {
namespace {

// Each element moved `count` places on along the last axis, with `fill` in the places left.
Value delayed(const Value& x, int64_t count, double fill) {
  const Value source = iota(*x.graph, x.shape().back()) - static_cast<double>(count);
  return where(source < 0, fill, take(x, maximum(source, 0), -1));
}

// Solves y[k] = terms[k] + factors[k] * y[k - 1] by doubling, with no division and no loop. Without
// terms it gives the running product of the factors.
Value recurrence(Value factors, Value terms) {
  const int64_t limit = powerOfTwoAbove(factors.symbols(), factors.shape().back());
  for (int64_t reach = 1; reach < limit; reach *= 2) {
    const Value isLate = iota(*factors.graph, factors.shape().back()) >= static_cast<double>(reach);
    if (terms) terms = where(isLate, terms + factors * delayed(terms, reach, 0), terms);
    factors = where(isLate, factors * delayed(factors, reach, 1), factors);
  }
  return terms ? terms : factors;
}

Value reversed(const Value& x) { return flip(x, {-1}); }

bool sumsDownColumns(DType dtype) { return byteSize(dtype) == 4 || dtype == DType::Float64; }

// integers: nothing for the last axis, or else {the axis, counted from the end}.
const Primitive runningSumPrimitive{
    .name = "runningSum",
    .kind = PrimitiveClass::Routine,
    .infer =
        [](Graph& graph, const Node& node) {
          TensorType type = inferRows(graph, node, numbers);
          for (const int64_t axis : node.attributes.integers) {
            checkNode(node, axis < -1 && axis >= -type.rank() && sumsDownColumns(type.dtype));
          }
          return type;
        },
    .pullback =
        [](const Value& y, const Value& cotangent, size_t) {
          const Attributes attributes = y.node().attributes;
          const Axes axis = attributes.integers.empty() ? Axes{-1} : attributes.integers;
          return flip(make(*y.node().primitive, flip(cotangent, axis), attributes), axis);
        },
    .batch = batchUnchanged,
    .routine = kernel::Routine::RunningSum,
};

const Primitive runningProductPrimitive{
    .name = "runningProduct",
    .kind = PrimitiveClass::Routine,
    .infer = [](Graph& graph, const Node& node) { return inferRows(graph, node, reals); },
    .pullback =
        [](const Value& y, const Value& cotangent, size_t) {
          const Value factors = delayed(reversed(y.operand(0)), 1, 1);
          return delayed(y, 1, 1) * reversed(recurrence(factors, reversed(cotangent)));
        },
    .batch = batchUnchanged,
    .routine = kernel::Routine::RunningProduct,
};

void giveRunning(Call& call, Value (*total)(const Value&), double initial) {
  const Value given = call.has(1) ? call[0] : flatten(call[0]);
  const int64_t axis = call.integer(1);
  const Value typed = call.has(3) ? astype(given, call.dtype(3)) : widened(given);
  const int64_t fromEnd = checkedAxis(axis, typed.rank()) - typed.rank();
  if (total == runningSum && fromEnd < -1 && sumsDownColumns(typed.dtype()) && !call.flag(2)) {
    return call.give(make(runningSumPrimitive, typed, {{fromEnd}}));
  }
  const Value x = moveAxis(typed, axis, -1);
  const Value totals = astype(total(widened(x)), x.dtype());
  call.give(moveAxis(call.flag(2) ? withInitial(totals, initial) : totals, -1, axis));
}

void diff(Call& call) {
  Value x = call[0];
  const int64_t axis = checkedAxis(call.integer(1, -1), x.rank());
  if (call.integer(2, 1) < 0) call.refuse(2, "0 or more");
  for (int64_t order = call.integer(2, 1); order > 0; --order) {
    if (!x.symbols().atMost(1, x.shape()[axis])) break;
    const Dim size = x.shape()[axis] - 1;
    const Value later = sliceAxis(x, axis, 1, size);
    const Value earlier = sliceAxis(x, axis, 0, size);
    x = x.dtype() == DType::Bool ? later ^ earlier : later - earlier;
  }
  call.give(x);
}

constexpr Op rows[] = {
    /// The running sum along an axis, or of the flattened x.
    {"cumulativeSum",
     "x: Operand, axis?: number, options?: { includeInitial?: boolean, dtype?: DType }",
     [](Call& call) { giveRunning(call, runningSum, 0); }},
    /// The running product along an axis, or of the flattened x.
    {"cumulativeProd",
     "x: Operand, axis?: number, options?: { includeInitial?: boolean, dtype?: DType }",
     [](Call& call) { giveRunning(call, runningProduct, 1); }},
    /// The differences between neighbours along an axis, by default the last, taken n times.
    {"diff", "x: Operand, axis?: number, options?: { n?: number }", diff},
};

constexpr const Primitive* primitives[] = {&runningSumPrimitive, &runningProductPrimitive};

}  // namespace

constinit const Family runningFamily{rows, primitives};

Value runningSum(const Value& x) { return make(runningSumPrimitive, x); }

Value runningProduct(const Value& x) {
  return isComplex(x.dtype()) ? recurrence(x, {}) : make(runningProductPrimitive, x);
}

Value withInitial(const Value& x, double initial) {
  Shape shape = x.shape();
  shape.back() = 1;
  return concat(full(*x.graph, shape, initial, x.dtype()), x, -1);
}

Value productBefore(const Value& x) { return delayed(runningProduct(x), 1, 1); }

}  // namespace treejit::ops
