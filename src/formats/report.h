// A file's contents as text, for `treejit show`.
#pragma once

#include <string>

#include "formats/capture.h"

namespace treejit {

// Each function's cache, then each value's tree. A long array is shown by its first items.
std::string reportOn(capture::Contents contents);

}  // namespace treejit
