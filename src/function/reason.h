// Says why a call needs a new trace, and warns when that keeps happening.
#pragma once

#include <span>
#include <string_view>

#include "function/function.h"

namespace treejit {

// How the cause of a guard starts when the function itself made a number of a size.
constexpr std::string_view sizeReadCause = "the size is read as a number";

// Compares a call that no cached trace serves with the nearest one in the function's history.
// `pattern` is what the new trace will accept.
Reason reasonForTrace(const Function& function, const Signature& call,
                      std::span<const Dim> pattern);

// To be called after each new trace. A function warns once at most.
void warnIfRetracing(Function& function);

}  // namespace treejit
