// A saved function as a value for viewers. This needs none of the compiler.
#pragma once

#include <memory>
#include <string_view>

#include "formats/capture.h"

namespace treejit {

// The metadata entry that marks such a file.
constexpr const char* savedFunctionKey = "treejit.function";

// An object with the function's name, the specs of its arguments and results, and what it captured.
capture::Value describeSavedFunction(const std::shared_ptr<const ByteSource>& source,
                                     std::string_view name);

}  // namespace treejit
