// Slices and indices as NumPy writes them.
#include <cstdlib>

#include "ops/families.h"

namespace treejit::ops {
namespace {

using Kind = Argument::Kind;

struct Range {
  std::optional<Dim> start;
  std::optional<Dim> stop;
  int64_t step = 1;
};

// Adds a view axis over the range of `axis`, whose bounds count from the end if negative, and are
// clamped.
void addRange(Window& window, const Value& x, int64_t axis, const Range& range) {
  if (range.step == 0) fail(ErrorKind::Value, "a step is 0. Give a positive or a negative one.");
  Symbols& symbols = x.symbols();
  const Dim& size = x.shape()[axis];
  const bool ascends = range.step > 0;
  const Dim lowest = ascends ? 0 : -1;
  const Dim highest = size + lowest;
  const auto clamp = [&](const Dim& bound) {
    if (symbols.atMost(0, bound)) return symbols.atMost(bound, highest) ? bound : highest;
    return symbols.atMost(lowest, bound + size) ? bound + size : lowest;
  };
  const std::optional<Dim>& low = ascends ? range.start : range.stop;
  const std::optional<Dim>& high = ascends ? range.stop : range.start;
  const Dim from = low ? clamp(*low) : lowest;
  const Dim to = high ? clamp(*high) : highest;
  window.offsets[axis] = ascends ? from : to;
  window.sizes.push_back(symbols.atMost(from, to) ? ceilDivide(to - from, std::abs(range.step))
                                                  : 0);
  window.axes.push_back(axis);
  window.steps.push_back(range.step);
}

// "start:stop:step", where each number is optional.
Range parseRange(const Call& call, const Argument& item) {
  Range range;
  const char* next = item.text.c_str();
  int field = 0;
  for (;; ++field, ++next) {
    while (*next == ' ') ++next;
    const char* digits = *next == '-' ? next + 1 : next;
    int64_t number = 0;
    for (; *digits >= '0' && *digits <= '9'; ++digits) {
      // Beyond every size, all numbers mean the same.
      number = std::min<int64_t>((number * 10) + (*digits - '0'), int64_t{1} << 31);
    }
    if (digits > next + (*next == '-' ? 1 : 0)) {
      if (*next == '-') number = -number;
      if (field < 2) (field == 0 ? range.start : range.stop) = number;
      if (field == 2) range.step = number;
      next = digits;
    }
    while (*next == ' ') ++next;
    if (*next != ':' || field == 2) break;
  }
  if (*next != '\0' || field == 0) call.refuse(1, item, "'start:stop:step' or '...' for each axis");
  return range;
}

Dim checkedIndex(const Value& x, int64_t axis, const Dim& index) {
  Symbols& symbols = x.symbols();
  const Dim& size = x.shape()[axis];
  const Dim position = symbols.atMost(0, index) ? index : index + size;
  if (!symbols.atMost(0, position) || !symbols.atMost(position + 1, size)) {
    fail(ErrorKind::Shape, "the index ", sizeText(symbols, index), " is outside axis ", axis,
         " of ", describeShape(x), ". Indices run from -size to size - 1.");
  }
  return position;
}

// Indexes several axes at once. The indices' axes take their place if they are adjacent, and
// otherwise come first.
Value takeTogether(const Value& x, const Axes& axes, const Values& indices) {
  if (axes.size() == 1) return take(x, indices[0], axes[0]);
  const int64_t place = axes.back() - axes[0] + 1 == std::ssize(axes) ? axes[0] : 0;
  Value linear = clampedIndices(indices[0], x.shape()[axes[0]]);
  for (size_t index = 1; index < axes.size(); ++index) {
    const Dim& size = x.shape()[axes[index]];
    linear = linear * weakSize(*x.graph, size) + clampedIndices(indices[index], size);
  }
  const Axes others = otherAxes(axes, x.rank());
  const Value merged = reshape(permute(x, joined(axes, others)),
                               joined({countAlong(x, axes)}, sizesAlong(x, others)));
  return take(moveAxis(merged, 0, place), linear, place);
}

bool isEllipsis(const Argument& item) { return item.kind == Kind::Text && item.text == "..."; }

void get(Call& call) {
  const Value x = call[0];
  int64_t unnamed = x.rank();
  int ellipses = 0;
  bool gathers = false;
  for (const Argument& item : call.items(1)) {
    if (isEllipsis(item) && ++ellipses > 1) call.refuse(1, item, "it at most once");
    if (item.kind != Kind::Missing && !isEllipsis(item) && --unnamed < 0) {
      call.refuse(1, item, cat("no more indices than ", describeShape(x), " has axes"),
                  ErrorKind::Shape);
    }
    gathers = gathers || item.kind == Kind::Tensor || item.kind == Kind::List;
  }

  Window window{Shape(x.rank())};
  Axes added;
  Axes indexed;
  Values indices;
  int64_t axis = 0;
  for (const Argument& item : call.items(1)) {
    const int64_t place = std::ssize(window.axes) + std::ssize(added);
    if (item.kind == Kind::Missing) {
      added.push_back(place);
    } else if (isEllipsis(item)) {
      for (; unnamed > 0; --unnamed) addRange(window, x, axis++, {});
    } else if (item.kind == Kind::Text) {
      addRange(window, x, axis++, parseRange(call, item));
    } else if (gathers) {
      indexed.push_back(place);
      indices.push_back(call.indices(1, item));
      addRange(window, x, axis++, {});
    } else {
      window.offsets[axis] = checkedIndex(x, axis, call.size(1, item));
      ++axis;
    }
  }
  while (axis < x.rank()) addRange(window, x, axis++, {});
  const Value view = expandDims(slice(x, window), added);
  call.give(gathers ? takeTogether(view, indexed, indices) : view);
}

void sliceRow(Call& call) {
  const Value x = call[0];
  const auto field = [&](int slot, size_t axis) -> std::optional<Dim> {
    const std::span<const Argument> items = call.items(slot);
    if (std::ssize(items) > x.rank()) {
      call.refuse(slot, cat("no more items than ", describeShape(x), " has axes"));
    }
    if (axis >= items.size() || items[axis].kind == Kind::Missing) return std::nullopt;
    return call.size(slot, items[axis]);
  };
  Window window{Shape(x.rank())};
  for (int axis = 0; axis < x.rank(); ++axis) {
    addRange(window, x, axis,
             {field(1, axis), field(2, axis), x.symbols().pin(field(3, axis).value_or(1))});
  }
  call.give(slice(x, window));
}

constexpr Op rows[] = {
    /// Indexes as NumPy does, with numbers, 'start:stop:step', '...', null and integer tensors.
    {"get", "x: Operand, ...indices: Index[]", get},
    /// The elements from starts up to stops along the first axes, as in Python. null is an open
    /// end.
    {"slice",
     "x: Operand, starts: readonly (Size | null)[], stops?: readonly (Size | null)[], steps?: Axes",
     sliceRow},
};

}  // namespace

constinit const Family indexingFamily{rows, {}};

}  // namespace treejit::ops
