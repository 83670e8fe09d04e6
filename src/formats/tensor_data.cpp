#include "formats/tensor_data.h"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "formats/extent.h"

namespace treejit {
namespace {

// In the file's own order of elements.
void streamElements(const ByteSource& source, const StoredTensor& tensor, const ByteSink& sink) {
  const uint64_t skipped = tensor.extent.size - tensor.byteCount();
  const bool isBool = tensor.dtype == DType::Bool;
  if (!isBool && !tensor.isBigEndian) {
    streamExtent(source, tensor.extent, skipped, sink);
    return;
  }
  const int width = byteSize(realPartOf(tensor.dtype));
  streamExtent(source, tensor.extent, skipped, [&](std::string_view stored) {
    std::string piece(stored);
    for (auto element = piece.begin(); element != piece.end(); element += width) {
      if (isBool) *element = static_cast<char>(*element != 0);
      std::reverse(element, element + width);
    }
    sink(piece);
  });
}

bool needsTransposing(const StoredTensor& tensor) {
  return tensor.isFortranOrder && tensor.elementCount() > 0 &&
         std::ranges::count_if(tensor.shape, [](int64_t size) { return size > 1; }) > 1;
}

std::string readTransposed(const ByteSource& source, const StoredTensor& tensor) {
  std::string bytes = zeroBytes(tensor.byteCount());
  const auto width = static_cast<size_t>(byteSize(tensor.dtype));
  std::vector<size_t> sizes;
  for (const int64_t size : tensor.shape) {
    if (size > 1) sizes.push_back(static_cast<size_t>(size));
  }
  std::vector<size_t> strides(sizes.size());
  std::exclusive_scan(sizes.rbegin(), sizes.rend(), strides.rbegin(), width, std::multiplies<>());
  std::vector<size_t> index(sizes.size());
  size_t target = 0;
  streamElements(source, tensor, [&](std::string_view piece) {
    for (size_t next = 0; next < piece.size(); next += width) {
      std::memcpy(&bytes[target], &piece[next], width);
      for (size_t axis = 0; axis < sizes.size(); ++axis) {
        target += strides[axis];
        if (++index[axis] < sizes[axis]) break;
        target -= strides[axis] * sizes[axis];
        index[axis] = 0;
      }
    }
  });
  return bytes;
}

}  // namespace

void streamTensor(const ByteSource& source, const StoredTensor& tensor, const ByteSink& sink) {
  if (needsTransposing(tensor)) {
    sink(readTransposed(source, tensor));
  } else {
    streamElements(source, tensor, sink);
  }
}

std::string readTensor(const ByteSource& source, const StoredTensor& tensor) {
  if (needsTransposing(tensor)) return readTransposed(source, tensor);
  std::string bytes = zeroBytes(tensor.byteCount());
  auto next = bytes.begin();
  streamElements(source, tensor,
                 [&](std::string_view piece) { next = std::ranges::copy(piece, next).out; });
  return bytes;
}

std::optional<uint64_t> verbatimOffset(const ByteSource& source, const StoredTensor& tensor) {
  const Extent& extent = tensor.extent;
  const bool isWhole = extent.size <= extent.storedSize && extent.offset <= source.size() &&
                       extent.size <= source.size() - extent.offset;
  if (!isWhole || extent.isDeflated || extent.checksum || tensor.isBigEndian ||
      tensor.dtype == DType::Bool || needsTransposing(tensor)) {
    return std::nullopt;
  }
  return extent.offset + extent.size - tensor.byteCount();
}

std::optional<NumberGrid> numberGridAt(const Document& document, NodeId node) {
  const Structure& structure = document.structure;
  NumberGrid grid;
  for (NodeId first = node; structure.kind(first) == NodeKind::Array; ++first) {
    if (structure.arity(first) == 0) return std::nullopt;
    grid.shape.push_back(structure.arity(first));
  }
  if (grid.shape.empty()) return std::nullopt;
  std::vector<NodeId> ends;
  for (NodeId next = node; next < structure.end(node); ++next) {
    while (!ends.empty() && ends.back() == next) ends.pop_back();
    if (ends.size() == grid.shape.size()) {
      const StoredLeaf* leaf = document.leafAt(next);
      if (leaf == nullptr || leaf->kind != LeafKind::Number) return std::nullopt;
      grid.values.push_back(leaf->number);
    } else if (structure.kind(next) == NodeKind::Array &&
               structure.arity(next) == grid.shape[ends.size()]) {
      ends.push_back(structure.end(next));
    } else {
      return std::nullopt;
    }
  }
  return grid;
}

}  // namespace treejit
