// Complex tensors as their parts, which is how `expandComplex` carries them.
#pragma once

#include <span>

#include "graph/graph.h"

namespace treejit::ops {

// `z` in a form whose `real` and `imag` parts are real nodes, not made from a complex one.
Value inParts(const Value& z);
// The reverse: `z` as a view of interleaved real numbers.
Value interleaved(const Value& z);
// A complex tensor's bytes as real [..., 2] pairs, and back; other dtypes pass unchanged.
Value asReal(const Value& x);
Value fromReal(const Value& x, DType dtype);
// The node in real arithmetic, over operands that are real or `inParts`.
Value expandNode(const Node& node, std::span<const Value> operands);

}  // namespace treejit::ops
