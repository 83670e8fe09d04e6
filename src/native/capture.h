// Capture files, which `treejit-viewer` and `npx treejit inspect` open.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "native/tree.h"

namespace treejit::native {

// The bytes of a file with the cache and the latest calls of every live function, and with these
// named values.
std::string capture(const std::vector<std::pair<std::string, Tree>>& values = {});

}  // namespace treejit::native
