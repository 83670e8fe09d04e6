// NumPy's npy format, versions 1 to 3: a header that is a Python literal, then the elements.
//
// NumPy has no bfloat16. Its extension ml_dtypes, which JAX uses, stores it as "<V2", and so do we.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "formats/document.h"

namespace treejit {

constexpr std::string_view npyMagic = "\x93NUMPY";

// Reads the header of the npy file at `extent`. A dtype that treejit lacks gives an Unreadable
// leaf.
void addNpyLeaf(Document& document, const ByteSource& source, const Extent& extent);

// Everything before the elements.
std::string npyHeader(DType dtype, const std::vector<int64_t>& shape);

}  // namespace treejit
