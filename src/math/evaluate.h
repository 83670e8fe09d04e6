// Every elementary function, over any arithmetic policy. docs/numbers.md states their accuracy.
#pragma once

#include "math/error_function.h"
#include "math/exponential.h"
#include "math/function.h"
#include "math/gamma.h"
#include "math/logarithm.h"
#include "math/power.h"
#include "math/remainder.h"
#include "math/trigonometric.h"

namespace treejit::math {

// A function of one operand ignores y.
template <class F>
F evaluate(Function function, F x, F y) {
  switch (function) {
    case Function::Exp: return exp(x);
    case Function::Expm1: return expm1(x);
    case Function::Log: return log(x);
    case Function::Log1p: return log1p(x);
    case Function::Log2: return log(x, LogBase::Two);
    case Function::Log10: return log(x, LogBase::Ten);
    case Function::Sin: return circular(x, Circular::Sin);
    case Function::Cos: return circular(x, Circular::Cos);
    case Function::Tan: return circular(x, Circular::Tan);
    case Function::Asin: return asin(x);
    case Function::Acos: return acos(x);
    case Function::Atan: return atan(x);
    case Function::Sinh: return sinh(x);
    case Function::Cosh: return cosh(x);
    case Function::Tanh: return tanh(x);
    case Function::Asinh: return asinh(x);
    case Function::Acosh: return acosh(x);
    case Function::Atanh: return atanh(x);
    case Function::Erf: return erf(x);
    case Function::Erfc: return erfc(x);
    case Function::Erfinv: return erfinv(x);
    case Function::Lgamma: return lgamma(x);
    case Function::Digamma: return digamma(x);
    case Function::Pow: return pow(x, y);
    case Function::Fmod: return fmod(x, y);
    case Function::Atan2: return atan2(x, y);
    case Function::Hypot: return hypot(x, y);
    case Function::FloorDivide: return floorDivide(x, y);
  }
  return notANumber;
}

}  // namespace treejit::math
