// A structure as bytes, as it crosses from JavaScript (web/nest/encode.ts) and as files hold it.
//
// Every number is an unsigned LEB128. A text is its count of code points, then those. Each node is
//   kind + 8 * key kind;  its index or key text;  for a class, its name and static data;
//   for a container, its arity, then its children.
// A file that holds these bytes carries their version.
#pragma once

#include <string>
#include <string_view>

#include "nest/structure.h"

namespace treejit {

std::string encodeStructure(const Structure& structure);

// Throws a Format error for broken bytes.
Structure decodeStructure(std::string_view bytes);

}  // namespace treejit
