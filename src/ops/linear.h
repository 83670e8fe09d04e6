// Products and small dense factorisations.
#pragma once

#include <span>
#include <string_view>

#include "ops/values.h"

namespace treejit::ops {

// [batch..., rows..., inner...] by [batch..., inner..., columns...].
Value contract(const Value& x, const Value& y, int64_t batchCount, int64_t innerCount);
Value matmul(const Value& x, const Value& y);
Value einsum(std::string_view text, std::span<const Value> operands);

Value eye(Graph& graph, const Dim& size, DType dtype);
Value tril(const Value& x, int64_t offset = 0);
Value cholesky(const Value& x);
// [..., n, n] and [..., n, m], or [n] for the second.
Value solve(const Value& matrix, const Value& right);

}  // namespace treejit::ops
