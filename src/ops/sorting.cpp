// Sorting, and searching what is sorted.
#include "ops/families.h"

namespace treejit::ops {
namespace {

const Primitive sortPrimitive{
    .name = "sort",
    .kind = PrimitiveClass::Routine,
    .infer = [](Graph& graph, const Node& node) { return inferRows(graph, node, reals); },
    .pullback = [](const Value& y, const Value& cotangent,
                   size_t) { return takeAlongAxis(cotangent, argsort(argsort(y.operand(0))), -1); },
    .batch = batchUnchanged,
    .routine = kernel::Routine::Sort,
};

const Primitive argsortPrimitive{
    .name = "argsort",
    .kind = PrimitiveClass::Routine,
    .infer =
        [](Graph& graph, const Node& node) {
          return TensorType{DType::Int32, inferRows(graph, node, reals).shape};
        },
    .batch = batchUnchanged,
    .routine = kernel::Routine::ArgSort,
};

// Reversing both before and after an ascending sort keeps equal elements in their order.
void giveSorted(Call& call, bool givesPositions) {
  const int64_t axis = call.integer(1, -1);
  const Axes reversed(call.flag(2) ? 1 : 0, -1);
  const Value x = flip(moveAxis(call[0], axis, -1), reversed);
  Value sorted = flip(givesPositions ? argsort(x) : sort(x), reversed);
  if (givesPositions && call.flag(2)) sorted = weakSize(*x.graph, x.shape().back() - 1) - sorted;
  call.give(moveAxis(sorted, -1, axis));
}

// In the order of `sort`, where NaN is last.
Value precedes(const Value& x, const Value& y) { return (x < y) | (isnan(y) & ~isnan(x)); }

void searchsorted(Call& call) {
  const Value both[] = {call[0], call.operand(1)};
  const std::string_view side = call.text(2, "left");
  if (both[0].rank() != 1) call.refuse(0, "a vector", ErrorKind::Shape);
  if (side != "left" && side != "right") call.refuse(2, "'left' or 'right'");
  const Value wanted = promoteTo(both[1], commonDType(both));
  // One more element in front lets a count serve as an index, and an empty vector be read.
  const Value sorted = withInitial(both[0], 0);
  const Value size = weakSize(call.graph(), both[0].shape()[0]);
  Value count = full(call.graph(), wanted.shape(), 0, DType::Int32);
  for (int64_t step = powerOfTwoAbove(wanted.symbols(), sorted.shape()[0]) / 2; step > 0;
       step /= 2) {
    const Value next = count + static_cast<double>(step);
    const Value found = take(sorted, next, 0);
    const Value passes = side == "left" ? precedes(found, wanted) : ~precedes(wanted, found);
    count = where(passes & (next <= size), next, count);
  }
  call.give(count);
}

constexpr Op rows[] = {
    /// Sorts along an axis, by default the last. The sort is stable, and NaN is the greatest.
    {"sort", "x: Operand, axis?: number, options?: { descending?: boolean, stable?: boolean }",
     [](Call& call) { giveSorted(call, false); }},
    /// The indices that `sort` takes its elements from.
    {"argsort", "x: Operand, axis?: number, options?: { descending?: boolean, stable?: boolean }",
     [](Call& call) { giveSorted(call, true); }},
    /// Where in a sorted vector each value belongs: before equal elements, or after them.
    {"searchsorted", "sorted: Operand, values: Operand, options?: { side?: 'left' | 'right' }",
     searchsorted},
};

constexpr const Primitive* primitives[] = {&sortPrimitive, &argsortPrimitive};

}  // namespace

constinit const Family sortingFamily{rows, primitives};

Value sort(const Value& x) { return astype(make(sortPrimitive, widened(x)), x.dtype()); }
Value argsort(const Value& x) { return make(argsortPrimitive, widened(x)); }

}  // namespace treejit::ops
