// The elementary functions in long double, from the C library or by methods unlike the product's.
#pragma once

#include "math/function.h"

namespace treejit::test {

long double exactMath(math::Function function, long double x, long double y);

}  // namespace treejit::test
