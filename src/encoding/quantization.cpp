// Uniform levels over a range, and their bits.
#include <algorithm>
#include <numeric>

#include "encoding/arithmetic.h"
#include "ops/ops.h"

namespace treejit::encoding {

using namespace ops;

namespace {

// A range so wide that its arithmetic could overflow is worked on at a smaller scale.
struct Interval {
  explicit Interval(const Value& range) {
    const Value least = elementAt(range, 0, 0);
    const Value most = elementAt(range, 0, 1);
    scale = where(most - least > 0x1p100, 0x1p-30, fullLike(least, 1));
    low = least * scale;
    width = where(least <= most, most * scale - low, notANumber);
  }
  Value scale;
  Value low;
  Value width;
};

// From 0 up to 1, one for each element.
Value fractions(const Value& key, const Value& like) {
  const Value bits = astype(noise(key, elementCount(like.shape())) >> 8, DType::Int32);
  return reshape(astype(bits, like.dtype()) * 0x1p-24, like.shape());
}

}  // namespace

Value extremes(const Value& x) {
  const Value range = stack(-peak(-x, {0}), peak(x, {0}), 0);
  return x.symbols().equal(x.shape()[0], 0) ? fullLike(range, 0) : range;
}

Value quantize(const Value& x, const Value& range, double top, const Value& key) {
  const Interval interval(range);
  const Value width = where(equal(interval.width, 0), 1, interval.width);
  const Value unit = (x * interval.scale - interval.low) / width;
  // The last term is NaN for an infinity, which would otherwise be clamped.
  const Value place = minimum(maximum(unit, 0), 1) * top + x * 0;
  if (!key) return round(place);
  const Value below = floor(place);
  return below + astype(fractions(key, x) < place - below, x.dtype());
}

Value dequantize(const Value& levels, const Value& range, double top, const Value& count,
                 const Value& key) {
  const Interval interval(range);
  const Value place = key ? levels + (fractions(key, levels) - 0.5) : levels;
  const Value offset = astype(count, levels.dtype()) * interval.low;
  return (place * interval.width / top + offset) * (1 / interval.scale);
}

// The pattern of shifts repeats after a few elements, so each position in that period is one
// column, and a kernel's lanes run down the rows.
Value regroupBits(const Value& fields, int64_t fromBits, int64_t toBits, const Dim& count) {
  const int64_t period = std::lcm(fromBits, toBits);
  const int64_t columns = period / fromBits;
  const Dim length = fields.shape()[0];
  const Dim rows = ceilDivide(length, columns);
  const Value padded = pad(fields, {0, rows * columns - length}, weakNumber(*fields.graph, 0));
  const Value table = reshape(padded, {rows, columns});
  Values results;
  for (int64_t start = 0; start < period; start += toBits) {
    Value bits;
    Value seen;
    for (int64_t column = start / fromBits; column * fromBits < start + toBits; ++column) {
      const Value field = elementAt(table, 1, column);
      const auto shift = static_cast<double>((column * fromBits) - start);
      const Value moved = shift < 0 ? field >> -shift : field << shift;
      bits = bits ? bits | moved : moved;
      seen = seen ? seen | field : field;
    }
    const Value mask = weakInteger(*fields.graph, (int64_t{1} << toBits) - 1);
    results.push_back(where(equal(seen >> static_cast<double>(fromBits), 0), bits & mask, -1));
  }
  return sliceAxis(flatten(stack(results, 1)), 0, 0, count);
}

}  // namespace treejit::encoding
