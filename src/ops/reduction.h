// Reductions, running totals and sorting.
#pragma once

#include "ops/values.h"

namespace treejit::ops {

// These keep the dtype. Over no elements, `max` and `min` give the lowest and the highest value.
Value sum(const Value& x, const Axes& axes);
Value prod(const Value& x, const Axes& axes);
Value max(const Value& x, const Axes& axes);
Value min(const Value& x, const Axes& axes);
// A faster `max` of floats that skips NaN and passes no gradient: for a shift that changes no
// result.
Value peak(const Value& x, const Axes& axes);
Value mean(const Value& x, const Axes& axes);
// Repeats a reduction of `x` over `axes` back to the shape of `x`.
Value spread(const Value& reduced, const Value& x, const Axes& axes);

// These work along the last axis.
Value runningSum(const Value& x);
Value runningProduct(const Value& x);
// `x` after one more element.
Value withInitial(const Value& x, double initial);
// The product of the elements before each one.
Value productBefore(const Value& x);
Value sort(const Value& x);
Value argsort(const Value& x);

}  // namespace treejit::ops
