// JSON and JSON Lines, with Python's NaN, Infinity and -Infinity. A repeated key is an error.
#pragma once

#include <string>
#include <string_view>

#include "formats/document.h"

namespace treejit {

// One JSON value in UTF-8.
Document readJson(std::string_view text);

// A file in UTF-8, or in UTF-16 with a byte order mark. It is JSON Lines if `hasLines`, or if its
// first line is a whole value and more follows.
Document readJsonFile(std::string bytes, bool hasLines);

// An object of strings, to and from JSON. `node` is such an object.
std::string metadataJson(const Metadata& metadata);
Metadata metadataAt(const Document& json, NodeId node);

}  // namespace treejit
