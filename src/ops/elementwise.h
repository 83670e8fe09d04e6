// Elementwise ops. Operands broadcast and promote, and a double is a weak number.
#pragma once

#include <span>

#include "ops/values.h"

namespace treejit {

Value operator+(const Value& x, const Value& y);
Value operator+(const Value& x, double y);
Value operator+(double x, const Value& y);
Value operator-(const Value& x, const Value& y);
Value operator-(const Value& x, double y);
Value operator-(double x, const Value& y);
Value operator*(const Value& x, const Value& y);
Value operator*(const Value& x, double y);
Value operator*(double x, const Value& y);
// True division: integers become floats.
Value operator/(const Value& x, const Value& y);
Value operator/(const Value& x, double y);
Value operator/(double x, const Value& y);
Value operator-(const Value& x);

// Logical on bools, bitwise on integers.
Value operator&(const Value& x, const Value& y);
Value operator|(const Value& x, const Value& y);
Value operator^(const Value& x, const Value& y);
Value operator~(const Value& x);
Value operator<<(const Value& x, double count);
Value operator>>(const Value& x, double count);

Value operator<(const Value& x, const Value& y);
Value operator<(const Value& x, double y);
Value operator<=(const Value& x, const Value& y);
Value operator<=(const Value& x, double y);
Value operator>(const Value& x, const Value& y);
Value operator>(const Value& x, double y);
Value operator>=(const Value& x, const Value& y);
Value operator>=(const Value& x, double y);

namespace ops {

Value equal(const Value& x, const Value& y);
Value equal(const Value& x, double y);
Value notEqual(const Value& x, const Value& y);
Value where(const Value& condition, const Value& x, const Value& y);
Value where(const Value& condition, const Value& x, double y);
Value where(const Value& condition, double x, const Value& y);
Value isnan(const Value& x);
Value isinf(const Value& x);
Value isfinite(const Value& x);
Value signbit(const Value& x);

Value maximum(const Value& x, const Value& y);
Value maximum(const Value& x, double y);
Value minimum(const Value& x, const Value& y);
Value minimum(const Value& x, double y);
Value abs(const Value& x);
Value sign(const Value& x);
Value copysign(const Value& x, const Value& y);
Value floor(const Value& x);
Value trunc(const Value& x);
// Halves go to the even neighbour.
Value round(const Value& x);
// As in Python, and 0 for an integer divided by 0.
Value floorDivide(const Value& x, const Value& y);
Value remainder(const Value& x, const Value& y);

Value square(const Value& x);
Value sqrt(const Value& x);
Value pow(const Value& x, const Value& y);
Value pow(const Value& x, double y);
Value hypot(const Value& x, const Value& y);
Value exp(const Value& x);
Value expm1(const Value& x);
Value log(const Value& x);
Value log1p(const Value& x);
Value logaddexp(const Value& x, const Value& y);
Value sin(const Value& x);
Value cos(const Value& x);
Value tan(const Value& x);
Value atan2(const Value& y, const Value& x);
Value sinh(const Value& x);
Value cosh(const Value& x);
Value tanh(const Value& x);
Value asinh(const Value& x);
Value erf(const Value& x);
Value erfc(const Value& x);
Value erfinv(const Value& x);

Value complex(const Value& re, const Value& im);
Value real(const Value& x);
Value imag(const Value& x);
Value conj(const Value& x);

}  // namespace ops
}  // namespace treejit
