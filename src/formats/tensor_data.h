// The elements of a stored tensor, always in C order and little-endian, with bools as 0 and 1.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/document.h"

namespace treejit {

// Holds one piece at a time, except that a tensor in Fortran order is held whole. A wrong checksum
// is thrown after the last piece.
void streamTensor(const ByteSource& source, const StoredTensor& tensor, const ByteSink& sink);

std::string readTensor(const ByteSource& source, const StoredTensor& tensor);

// Where the file has exactly those bytes, if it does and they need no check. A host can then copy
// them itself.
std::optional<uint64_t> verbatimOffset(const ByteSource& source, const StoredTensor& tensor);

struct NumberGrid {
  std::vector<int64_t> shape;
  std::vector<double> values;
};

// JSON has no tensors. This reads a subtree as one, if it is a rectangular array of numbers.
std::optional<NumberGrid> numberGridAt(const Document& document, NodeId node);

}  // namespace treejit
