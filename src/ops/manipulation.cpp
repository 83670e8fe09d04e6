// Changes of shape and order: composites of views.
#include <algorithm>

#include "base/checked.h"
#include "ops/families.h"

namespace treejit::ops {
namespace {

Value moveAxes(const Value& x, const Axes& from, const Axes& to) {
  if (from.size() != to.size()) {
    fail(ErrorKind::Shape, "the source has length ", from.size(), " and the destination ",
         to.size(), ". Give one place for each axis.");
  }
  const Axes places = checkedAxes(to, x.rank());
  const Axes moved = checkedAxes(from, x.rank());
  const Axes sources = joined(moved, otherAxes(moved, x.rank()));
  Axes order(x.rank());
  const int64_t* source = sources.data();
  for (const int64_t place : joined(places, otherAxes(places, x.rank()))) order[place] = *source++;
  return permute(x, order);
}

// Repeats each element along the axis, or the whole axis.
Value repeatAlong(const Value& x, int64_t axis, const Dim& count, bool eachElement) {
  Shape shape = x.shape();
  const int64_t added = eachElement ? axis + 1 : axis;
  const Shape stretched =
      joined(joined(part(shape, 0, added), {count}), part(shape, added, shape.size()));
  shape[axis] = shape[axis] * count;
  return reshape(arrange(x, otherAxes({added}, x.rank() + 1), stretched), shape);
}

Value rollAlong(const Value& x, int64_t axis, int64_t shift) {
  const Dim size = x.symbols().resolve(x.shape()[axis]);
  if (!size.isConstant()) {
    const Value source = iota(*x.graph, size) - static_cast<double>(shift);
    return take(x, remainder(source, weakSize(*x.graph, size)), axis);
  }
  const int64_t count = size.constant();
  if (count == 0) return x;
  const int64_t moved = shift - (treejit::floorDivide(shift, count) * count);
  return concat(sliceAxis(x, axis, count - moved, moved), sliceAxis(x, axis, 0, count - moved),
                axis);
}

void roll(Call& call) {
  const Value x = call[0];
  Value rolled = call.has(2) ? x : flatten(x);
  const Axes axes = call.axes(2, rolled);
  const Axes shifts = call.integers(1);
  if (shifts.size() != 1 && shifts.size() != axes.size()) {
    call.refuse(1, "one shift, or one for each axis");
  }
  for (size_t index = 0; index < axes.size(); ++index) {
    rolled = rollAlong(rolled, axes[index], shifts[index % shifts.size()]);
  }
  call.give(reshape(rolled, x.shape()));
}

void tile(Call& call) {
  const Shape counts = call.sizes(1);
  Value x = expandDims(call[0], axisRange(0, std::ssize(counts) - call[0].rank()));
  int64_t axis = x.rank() - std::ssize(counts);
  for (const Dim& count : counts) x = repeatAlong(x, axis++, count, false);
  call.give(x);
}

void repeat(Call& call) {
  const Value x = call.has(2) ? call[0] : flatten(call[0]);
  call.give(repeatAlong(x, checkedAxis(call.integer(2), x.rank()), call.size(1), true));
}

void squeeze(Call& call) {
  const Value x = call[0];
  Axes dropped;
  for (const int64_t axis : call.axes(1, x)) {
    const Dim& size = x.shape()[axis];
    // A size that a spec leaves open is not taken for 1 unless its axis is named.
    if (!call.has(1) && !x.symbols().example(size) && x.symbols().atMost(2, size)) continue;
    if (x.symbols().equal(size, 1)) {
      dropped.push_back(axis);
    } else if (call.has(1)) {
      fail(ErrorKind::Shape, "axis ", axis, " of ", describeShape(x),
           " cannot go. Name only axes of size 1.");
    }
  }
  call.give(reshape(x, sizesAlong(x, otherAxes(dropped, x.rank()))));
}

void transpose(Call& call) {
  Axes order = call.axes(1, call[0]);
  if (!call.has(1)) std::reverse(order.begin(), order.end());
  call.give(permute(call[0], order));
}

void unstack(Call& call) {
  const Value x = call[0];
  const int64_t axis = call.integer(1);
  const int64_t count = x.symbols().pin(sizeAlong(x, axis));
  checkGraphSize(count);
  for (int64_t index = 0; index < count; ++index) call.give(elementAt(x, axis, index));
}

void broadcastArrays(Call& call) {
  const Values operands = call.operands(0);
  Shape shape;
  for (const Value& x : operands) shape = broadcastShapes(x.symbols(), shape, x.shape());
  for (const Value& x : operands) call.give(broadcastTo(x, shape));
}

constexpr Op rows[] = {
    /// The same elements in another shape. One size may be -1.
    {"reshape", "x: Operand, shape: Sizes",
     [](Call& call) { call.give(reshape(call[0], call.sizes(1))); }},
    /// Repeats x to fill a shape.
    {"broadcastTo", "x: Operand, shape: Sizes",
     [](Call& call) { call.give(broadcastTo(call[0], call.sizes(1))); }},
    /// Broadcasts tensors to one shape.
    {"broadcastArrays", "...xs: Operand[] -> Tensor[]", broadcastArrays},
    /// Puts the axes in the given order, or reverses it.
    {"transpose", "x: Operand, axes?: Axes", transpose},
    /// Puts the axes in the given order.
    {"permuteDims", "x: Operand, axes: Axes", transpose},
    /// Swaps the last two axes.
    {"matrixTranspose", "x: Operand", unaryOp<matrixTranspose>},
    /// Moves axes to new places, keeping the order of the others.
    {"moveaxis", "x: Operand, source: Axes, destination: Axes",
     [](Call& call) { call.give(moveAxes(call[0], call.integers(1), call.integers(2))); }},
    /// Adds axes of size 1, by default in front.
    {"expandDims", "x: Operand, axis?: Axes",
     [](Call& call) { call.give(expandDims(call[0], call.has(1) ? call.integers(1) : Axes(1))); }},
    /// Drops axes of size 1, by default all.
    {"squeeze", "x: Operand, axis?: Axes", squeeze},
    /// Reverses the order of elements along axes, by default all.
    {"flip", "x: Operand, axis?: Axes",
     [](Call& call) { call.give(flip(call[0], call.axes(1, call[0]))); }},
    /// Shifts elements along axes, bringing those that leave at one end in at the other.
    {"roll", "x: Operand, shift: Axes, axis?: Axes", roll},
    /// Repeats each element along an axis, or of the flattened x.
    {"repeat", "x: Operand, repeats: Size, axis?: number", repeat},
    /// Repeats the whole of x along its last axes.
    {"tile", "x: Operand, repetitions: Sizes", tile},
    /// The slices of x along an axis.
    {"unstack", "x: Operand, axis?: number -> Tensor[]", unstack},
};

}  // namespace

constinit const Family manipulationFamily{rows, {}};

Value moveAxis(const Value& x, int64_t from, int64_t to) { return moveAxes(x, {from}, {to}); }
Value matrixTranspose(const Value& x) { return moveAxis(x, -2, -1); }
Value flatten(const Value& x) { return reshape(x, {elementCount(x.shape())}); }

Value expandDims(const Value& x, const Axes& axes) {
  const int64_t rank = x.rank() + std::ssize(axes);
  const Axes targets = otherAxes(checkedAxes(axes, rank), rank);
  Shape shape(rank, 1);
  for (int axis = 0; axis < x.rank(); ++axis) shape[targets[axis]] = x.shape()[axis];
  return arrange(x, targets, shape);
}

Value sliceAxis(const Value& x, int64_t axis, const Dim& start, const Dim& size) {
  axis = checkedAxis(axis, x.rank());
  Window window = Window::whole(x.shape());
  window.offsets[axis] = start;
  window.sizes[axis] = size;
  return slice(x, window);
}

Value elementAt(const Value& x, int64_t axis, const Dim& index) {
  axis = checkedAxis(axis, x.rank());
  const Axes kept = otherAxes({axis}, x.rank());
  Window window{Shape(x.rank()), sizesAlong(x, kept), kept, Axes(kept.size(), 1)};
  window.offsets[axis] = index;
  return slice(x, window);
}

Value flip(const Value& x, const Axes& axes) {
  Window window = Window::whole(x.shape());
  for (const int64_t axis : checkedAxes(axes, x.rank())) {
    window.offsets[axis] = x.shape()[axis] - 1;
    window.steps[axis] = -1;
  }
  return slice(x, window);
}

}  // namespace treejit::ops
