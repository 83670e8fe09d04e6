// Random rotations by the fast Walsh-Hadamard transform, and Kashin's representation on top of it.
#include <algorithm>
#include <cmath>

#include "encoding/arithmetic.h"
#include "ops/ops.h"

namespace treejit::encoding {

using namespace ops;

namespace {

// One kernel does the butterflies of this many elements in registers.
constexpr int64_t widestRadix = 8;

// Combines the elements that are `stride` apart, in groups of `radix`.
Value butterflies(const Value& x, int64_t radix, int64_t stride) {
  const Dim groups = x.shape()[0] * (x.shape()[1].constant() / (radix * stride));
  const Value grouped = reshape(x, {groups, radix, stride});
  Values lines;
  for (int64_t line = 0; line < radix; ++line) lines.push_back(sliceAxis(grouped, 1, line, 1));
  for (size_t gap = 1; gap < lines.size(); gap *= 2) {
    for (size_t line = 0; line < lines.size(); ++line) {
      if ((line & gap) != 0) continue;
      const Value difference = lines[line] - lines[line + gap];
      lines[line] = lines[line] + lines[line + gap];
      lines[line + gap] = difference;
    }
  }
  return reshape(concat(lines, 1), x.shape());
}

// Scaling comes first, so that nothing overflows unless the result does.
Value hadamard(const Value& x) {
  const int64_t length = x.symbols().pin(x.shape()[1]);
  Value y = reshape(x, {x.shape()[0], length}) * (1 / std::sqrt(static_cast<double>(length)));
  for (int64_t stride = 1; stride < length; stride *= widestRadix) {
    y = butterflies(y, std::min(widestRadix, length / stride), stride);
  }
  return y;
}

Value withSigns(const Value& x, const Value& key) {
  return where(bitcast(noise(key, x.shape()[1]), DType::Int32) < 0, -x, x);
}

}  // namespace

Value rotate(const Value& x, const Value& key, int64_t padded) {
  return hadamard(
      pad(withSigns(x, key), {0, 0, 0, padded - x.shape()[1]}, weakNumber(*x.graph, 0)));
}

Value unrotate(const Value& y, const Value& key, const Dim& length) {
  return withSigns(sliceAxis(hadamard(y), 1, 0, length), key);
}

Norm::Norm(const Value& rows) {
  const Value most = expandDims(peak(abs(rows), {1}), {1});
  largest = where(most > 0, most, 1);
  ofScaled = sqrt(expandDims(sum(square(rows / largest), {1}), {1}));
}

Value kashinCoefficients(const Value& x, const Value& key, const Kashin& settings) {
  const int64_t length = x.symbols().pin(x.shape()[1]);
  const Norm norm(x);
  const double share = 1 / std::sqrt(settings.delta * std::max(static_cast<double>(length), 1.0));
  Value limit = norm.ofScaled * share * norm.largest;
  Value residual = x;
  Value total;
  for (int64_t left = settings.iterations; left-- > 0; limit = limit * settings.eta) {
    Value part = rotate(residual, key, settings.padded);
    if (left > 0 || settings.clipsLast) part = minimum(maximum(part, -limit), limit);
    if (left > 0) residual = residual - unrotate(part, key, length);
    total = total ? total + part : part;
  }
  if (!settings.clipsLast) return total;
  const Norm reached(total);
  const Value ratio = norm.ofScaled / maximum(reached.ofScaled, 1);
  return total / reached.largest * ratio * norm.largest;
}

}  // namespace treejit::encoding
