// The arithmetic of the encoding stages, as composites of ordinary ops. web/encoding checks ranks
// and dtypes first. A NaN or an infinity always leaves a NaN, or a mark that decodes to one.
#pragma once

#include <cstdint>
#include <limits>
#include <string_view>

#include "ops/table.h"

namespace treejit::encoding {

constexpr double notANumber = std::numeric_limits<double>::quiet_NaN();

// The ops of `treejit/encoding`, which the main table does not list. Null if there is none.
const Op* findOp(std::string_view name);

// A vector of UInt32 that depend only on the key, a UInt32[2], and their position.
Value noise(const Value& key, const Dim& count);

// Gives [rows, n] random signs, pads it to `padded` columns, a power of two, and applies the
// orthonormal Hadamard matrix to each row.
Value rotate(const Value& x, const Value& key, int64_t padded);
Value unrotate(const Value& y, const Value& key, const Dim& length);

struct Kashin {
  int64_t padded;
  int64_t iterations;
  double eta;
  double delta;
  bool clipsLast;
};
// Coefficients of small range that `unrotate` takes back to `x`.
Value kashinCoefficients(const Value& x, const Value& key, const Kashin& settings);

// The Euclidean norm of each row as `largest * ofScaled`, where neither overflows or vanishes.
// Both are columns.
struct Norm {
  explicit Norm(const Value& rows);
  Value largest;
  Value ofScaled;
};

// The least and the greatest element of each column of a matrix, or of a vector, stacked.
Value extremes(const Value& x);
// Levels from 0 to `top`. Without a key they are the nearest ones, and with one they are unbiased.
Value quantize(const Value& x, const Value& range, double top, const Value& key);
// `levels` is a sum of `count` encodings. With the key of `quantize`, its noise is taken out again.
Value dequantize(const Value& levels, const Value& range, double top, const Value& count,
                 const Value& key);

// Reads an Int32 vector as a stream of `fromBits` from each element, least significant first, and
// cuts `count` Int32 of `toBits` from it. Those that an element out of range touches are -1.
Value regroupBits(const Value& fields, int64_t fromBits, int64_t toBits, const Dim& count);

}  // namespace treejit::encoding
