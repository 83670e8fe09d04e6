// Says why a call needs a new trace, and warns when that keeps happening.
#pragma once

#include <span>
#include <string_view>

#include "function/function.h"

namespace treejit {

// How the cause of a guard starts when the function itself made a number of a size.
constexpr std::string_view sizeReadCause = "the size is read as a number";

// Compares a new trace, which has its code, with the nearest one in the function's history.
Reason reasonForTrace(const Function& function, const Trace& fresh);

// To be called after each new trace. A function warns once at most.
void warnIfRetracing(Function& function);

}  // namespace treejit
