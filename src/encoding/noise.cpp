// Threefry would cost as much as the rest of an encoding. Keys come from it, so elements need only
// a keyed integer hash of their position. Receivers repeat it: docs/encoding.md specifies it.
#include "encoding/arithmetic.h"
#include "ops/ops.h"

namespace treejit::encoding {

using namespace ops;

Value noise(const Value& key, const Dim& count) {
  Value bits = astype(iota(*key.graph, count), DType::UInt32) * 0x9E3779B9 + elementAt(key, 0, 0);
  bits = (bits ^ (bits >> 16)) * 0x21F0AAAD + elementAt(key, 0, 1);
  // Only high bits are used, so no last shift has to improve the low ones.
  return (bits ^ (bits >> 15)) * 0x735A2D97;
}

}  // namespace treejit::encoding
