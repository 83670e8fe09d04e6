// Convolution and pooling: sliding-window views over [batch, spatial..., channels].
#include <limits>

#include "ops/families.h"

namespace treejit::ops {
namespace {

constexpr int strideSlot = 2;
constexpr int dilationSlot = 3;
constexpr int paddingSlot = 4;

int64_t spatialRank(const Call& call) {
  if (call[0].rank() < 3) call.refuse(0, "[batch, spatial..., channels]", ErrorKind::Shape);
  return call[0].rank() - 2;
}

// The item of a slot for one spatial axis.
const Argument& itemFor(const Call& call, int slot, size_t axis) {
  if (call.argument(slot).kind != Argument::Kind::List) return call.argument(slot);
  if (std::ssize(call.items(slot)) != spatialRank(call)) {
    call.refuse(slot, cat("one item, or a list of ", spatialRank(call)));
  }
  return call.items(slot)[axis];
}

int64_t positiveFor(const Call& call, int slot, size_t axis, int64_t fallback) {
  if (!call.has(slot)) return fallback;
  const Argument& item = itemFor(call, slot, axis);
  const int64_t number = call.graph().symbols().pin(call.size(slot, item));
  if (number < 1) call.refuse(slot, item, "1 or more");
  return number;
}

// [before, after] for an axis of `size`, over which a window spans `span`.
Shape paddingFor(const Call& call, size_t axis, const Dim& size, const Dim& span, int64_t stride,
                 bool isPooling) {
  const Argument& padding = call.argument(paddingSlot);
  if (call.has(paddingSlot) && padding.kind != Argument::Kind::Text) {
    return call.pair(paddingSlot, itemFor(call, paddingSlot, axis));
  }
  const std::string_view mode = call.text(paddingSlot, isPooling ? "VALID" : "SAME");
  if (mode == "VALID" || mode == "valid") return Shape(2);
  if (mode != "SAME" && mode != "same")
    call.refuse(paddingSlot, padding, "'SAME', 'VALID' or sizes");
  const Dim total = (ceilDivide(size, stride) - 1) * stride + span - size;
  if (!call.graph().symbols().atMost(0, total)) return Shape(2);
  return {floorDivide(total, 2), ceilDivide(total, 2)};
}

// [batch, positions..., window..., channels]. A pooling window moves by its own size by default.
Value windows(const Call& call, const Value& x, const Shape& sizes, double fill, bool isPooling) {
  const size_t count = sizes.size();
  Shape widths(2);
  Window view{Shape(count + 2), {x.shape()[0]}, {0}, {1}};
  Axes dilations;
  Shape tiled{x.shape()[0]};
  bool isTiling = true;
  for (size_t axis = 0; axis < count; ++axis) {
    const int64_t stride =
        positiveFor(call, strideSlot, axis, isPooling ? sizes[axis].constant() : 1);
    dilations.push_back(positiveFor(call, dilationSlot, axis, 1));
    const Dim& size = x.shape()[axis + 1];
    const Dim span = (sizes[axis] - 1) * dilations[axis] + 1;
    const Shape padding = paddingFor(call, axis, size, span, stride, isPooling);
    widths = joined(widths, padding);
    const Dim fitting = floorDivide(size + padding[0] + padding[1] - span, stride) + 1;
    view.sizes.push_back(x.symbols().atMost(0, fitting) ? fitting : 0);
    view.steps.push_back(stride);
    tiled.push_back(view.sizes.back() * stride);
    isTiling = isTiling && sizes[axis] == stride && dilations[axis] == 1;
  }
  const Value padded = pad(x, joined(widths, Shape(2)), weakLike(x, fill));
  const Shape channels{x.shape().back()};
  view.sizes = joined(joined(view.sizes, sizes), channels);
  view.axes = joined(axisRange(0, x.rank() - 1), axisRange(1, x.rank()));
  view.steps = joined(joined(view.steps, dilations), {1});
  if (!isTiling) return slice(padded, view);

  // Windows that tile the input are a reshape, whose pullback needs no scatter.
  Axes order{0};
  for (int64_t axis = 1; axis < x.rank() - 1; ++axis) {
    order = joined(order, {axis, axis + x.rank() - 2});
  }
  order.push_back(std::ssize(view.sizes) - 1);
  Shape split;
  for (const int64_t axis : order) split.push_back(view.sizes[axis]);
  return arrange(reshape(slice(padded, Window::whole(joined(tiled, channels))), split), order,
                 view.sizes);
}

void conv(Call& call) {
  const Value x = call[0];
  const Value filters = call[1];
  const int64_t count = spatialRank(call);
  if (filters.rank() != x.rank() || !x.symbols().equal(filters.shape()[count], x.shape().back())) {
    call.refuse(
        1,
        cat("[spatial..., inputs, outputs], with an input for each channel of ", describeShape(x)),
        ErrorKind::Shape);
  }
  call.give(
      contract(windows(call, x, part(filters.shape(), 0, count), 0, false), filters, 0, count + 1));
}

Value pooled(const Call& call, const Value& x, double fill,
             Value (*reduce)(const Value&, const Axes&)) {
  const int64_t count = spatialRank(call);
  Shape sizes;
  for (int64_t axis = 0; axis < count; ++axis) sizes.emplace_back(positiveFor(call, 1, axis, 1));
  return reduce(windows(call, x, sizes, fill, true), axisRange(count + 1, (2 * count) + 1));
}

void maxPool(Call& call) {
  const DType dtype = call[0].dtype();
  checkDType(dtype, bools | reals);
  const DType type = kernel::valueTypeOf(dtype);
  const double lowest = kernel::numberOf(type, kernel::identityOf(Opcode::Max, type));
  call.give(pooled(call, call[0], dtype == DType::UInt8 ? 0 : lowest, max));
}

void avgPool(Call& call) { call.give(pooled(call, inexact(call[0]), 0, mean)); }

constexpr Op rows[] = {
    /// Slides filters [spatial..., inputs, outputs] over x [batch, spatial..., inputs], without
    /// flipping them. The padding is 'SAME' by default.
    {"nn.conv",
     "x: Operand, filters: Operand, "
     "options?: { stride?: Axes, dilation?: Axes, padding?: Padding }",
     conv},
    /// The greatest element of each window of x [batch, spatial..., channels]. By default the
    /// stride is the window's size, and the padding 'VALID'.
    {"nn.maxPool",
     "x: Operand, window: Axes, options?: { stride?: Axes, dilation?: Axes, padding?: Padding }",
     maxPool},
    /// Like `maxPool`, with the mean of each window. Padding counts as zeros.
    {"nn.avgPool",
     "x: Operand, window: Axes, options?: { stride?: Axes, dilation?: Axes, padding?: Padding }",
     avgPool},
};

}  // namespace

constinit const Family convolutionFamily{rows, {}};

}  // namespace treejit::ops
