// Constructors.
#include <algorithm>
#include <cmath>

#include "ops/families.h"

namespace treejit::ops {
namespace {

using Kind = Argument::Kind;

void giveFull(Call& call, const Shape& shape, const Value& fill, DType dtype) {
  call.give(broadcastTo(astype(fill, dtype), shape));
}

void giveConstant(Call& call, double number) {
  call.give(full(call.graph(), call.sizes(0), number, call.dtype(1)));
}

void giveConstantLike(Call& call, double number) {
  const Value x = call[0];
  call.give(full(call.graph(), x.shape(), number, call.dtype(1, x.dtype())));
}

// The dtype of a tensor made from this argument alone.
DType ownDType(const Call& call, int slot) {
  return call.argument(slot).kind == Kind::BigInt ? DType::Int64 : call[slot].dtype();
}

void arange(Call& call) {
  Graph& graph = call.graph();
  const int stop = call.has(1) ? 1 : 0;
  const Value start = stop == 1 ? call.operand(0) : weakNumber(graph, 0);
  const double step = call.number(2, 1);
  if (step == 0 || !std::isfinite(step)) call.refuse(2, "a finite step, not 0");
  const bool isWhole = start.weakness == Weakness::Integer && step == std::trunc(step) &&
                       std::abs(step) < 0x1p53 && call.operand(stop).weakness == Weakness::Integer;
  Dim count;
  if (isWhole) {
    const Dim span = (call.size(stop) - (stop == 1 ? call.size(0) : 0)) * (step < 0 ? -1 : 1);
    if (graph.symbols().atMost(0, span))
      count = ceilDivide(span, static_cast<int64_t>(std::abs(step)));
  } else {
    const double steps = std::ceil((call.number(stop) - (stop == 1 ? call.number(0) : 0)) / step);
    if (!std::isfinite(steps)) call.refuse(stop, "finite bounds");
    count = static_cast<int64_t>(std::clamp(steps, 0.0, 0x1p53));
  }
  const DType dtype = call.dtype(3, isWhole ? DType::Int32 : graph.defaultFloat);
  const bool holdsSizes = dtype == DType::Int32 || dtype == DType::Int64;
  if (isInteger(dtype) && (count.isConstant() || !holdsSizes) && graph.symbols().atMost(1, count)) {
    const double first = stop == 1 ? call.number(0) : 0;
    checkHolds(dtype, first);
    checkHolds(dtype, first + (static_cast<double>(graph.symbols().pin(count) - 1) * step));
  }
  // Storage dtypes cannot compute, and unsigned ones cannot step down.
  DType working = dtype == DType::Int32 || byteSize(dtype) < 4 ? DType::Int32 : DType::Int64;
  if (isInexact(dtype)) working = isStorageOnly(dtype) ? DType::Float32 : realPartOf(dtype);
  const Value offsets = astype(iota(graph, count), working) * step;
  call.give(astype(constantOf(start) == 0 ? offsets : offsets + start, dtype));
}

void linspace(Call& call) {
  Graph& graph = call.graph();
  const Value ends[] = {call.operand(0), call.operand(1)};
  const DType asked = call.dtype(4, commonInexactDType(ends));
  const DType dtype = isInexact(asked) && !isStorageOnly(asked) ? asked : DType::Float64;
  const Value start = broadcastTo(astype(ends[0], dtype), {});
  const Value stop = broadcastTo(astype(ends[1], dtype), {});
  const Dim count = call.has(2) ? call.size(2) : 50;
  const Value position = iota(graph, count);
  const Value gaps =
      maximum(astype(weakSize(graph, call.flag(3, true) ? count - 1 : count), DType::Int32), 1);
  const Value points =
      where(equal(position, gaps), stop, position * ((stop - start) / gaps) + start);
  call.give(astype(isInteger(asked) ? floor(points) : points, asked));
}

// How far each element of the last two axes lies above the diagonal.
Value aboveDiagonal(Graph& graph, const Shape& shape) {
  return positions(graph, shape, -1) - positions(graph, shape, -2);
}

void eyeRow(Call& call) {
  const Shape shape{call.size(0), call.size(call.has(1) ? 1 : 0)};
  const auto offset = static_cast<double>(call.integer(2));
  call.give(astype(equal(aboveDiagonal(call.graph(), shape), offset), call.dtype(3)));
}

Value triangle(const Value& x, int64_t offset, bool isLower) {
  const Value height = aboveDiagonal(*x.graph, sizesAlong(x, {-2, -1}));
  const auto limit = static_cast<double>(offset);
  return where(isLower ? height <= limit : height >= limit, x, fullLike(x, 0));
}

void meshgrid(Call& call) {
  Values vectors = call.operands(0);
  const std::string_view indexing = call.text(1, "xy");
  if (indexing != "xy" && indexing != "ij") call.refuse(1, "'xy' or 'ij'");
  Axes places = axisRange(0, std::ssize(vectors));
  if (indexing == "xy" && places.size() > 1) std::swap(places[0], places[1]);
  Shape shape;
  for (const int64_t place : places) shape.push_back(elementCount(vectors[place].shape()));
  for (size_t index = 0; index < vectors.size(); ++index) {
    call.give(arrange(flatten(vectors[index]), {places[index]}, shape));
  }
}

constexpr Op rows[] = {
    /// A tensor of zeros.
    {"zeros", "shape: Sizes, dtype?: DType", [](Call& call) { giveConstant(call, 0); }},
    /// A tensor of ones.
    {"ones", "shape: Sizes, dtype?: DType", [](Call& call) { giveConstant(call, 1); }},
    /// The same as `zeros`, as tensors are never left unset.
    {"empty", "shape: Sizes, dtype?: DType", [](Call& call) { giveConstant(call, 0); }},
    /// A tensor filled with one value.
    {"full", "shape: Sizes, value: Operand, dtype?: DType",
     [](Call& call) {
       giveFull(call, call.sizes(0), call.operand(1), call.dtype(2, ownDType(call, 1)));
     }},
    /// Zeros in the shape and dtype of x.
    {"zerosLike", "x: Operand, dtype?: DType", [](Call& call) { giveConstantLike(call, 0); }},
    /// Ones in the shape and dtype of x.
    {"onesLike", "x: Operand, dtype?: DType", [](Call& call) { giveConstantLike(call, 1); }},
    /// The same as `zerosLike`.
    {"emptyLike", "x: Operand, dtype?: DType", [](Call& call) { giveConstantLike(call, 0); }},
    /// One value in the shape and dtype of x.
    {"fullLike", "x: Operand, value: Operand, dtype?: DType",
     [](Call& call) {
       giveFull(call, call[0].shape(), call.operand(1), call.dtype(2, call[0].dtype()));
     }},
    /// The numbers from start up to stop, or from 0 up to start. Whole numbers give int32.
    {"arange", "start: Size, stop?: Size | null, step?: number | null, dtype?: DType", arange},
    /// Evenly spaced numbers from start to stop, by default 50 of them.
    {"linspace",
     "start: number | Tensor, stop: number | Tensor, count?: Size, "
     "options?: { endpoint?: boolean, dtype?: DType }",
     linspace},
    /// A matrix with ones on the diagonal, or k places above it.
    {"eye", "rows: Size, columns?: Size | null, options?: { k?: number, dtype?: DType }", eyeRow},
    /// x with zeros above the diagonal, or above the one k places higher.
    {"tril", "x: Operand, k?: number",
     [](Call& call) { call.give(tril(call[0], call.integer(1))); }},
    /// x with zeros below the diagonal, or below the one k places higher.
    {"triu", "x: Operand, k?: number",
     [](Call& call) { call.give(triangle(call[0], call.integer(1), false)); }},
    /// The coordinates of a grid. With 'xy', the default, the first two axes swap.
    {"meshgrid", "xs: readonly Operand[], options?: { indexing?: 'xy' | 'ij' } -> Tensor[]",
     meshgrid},
};

}  // namespace

constinit const Family creationFamily{rows, {}};

Value eye(Graph& graph, const Dim& size, DType dtype) {
  return astype(equal(aboveDiagonal(graph, {size, size}), 0), dtype);
}

Value tril(const Value& x, int64_t offset) { return triangle(x, offset, true); }

}  // namespace treejit::ops
