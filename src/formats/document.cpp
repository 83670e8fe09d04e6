#include "formats/document.h"

#include <utility>

#include "base/error.h"
#include "nest/path.h"

namespace treejit {

std::string entryPath(std::string_view name) {
  return "file" + stepText(NodeKind::Object, Key::named(name));
}

uint64_t checkedByteCount(DType dtype, const std::vector<int64_t>& shape) {
  if (shape.size() > maxStoredRank) {
    fail(ErrorKind::Limit, "a stored tensor may have ", maxStoredRank, " axes at most.");
  }
  // Sizes beside a 0 are bounded too, so that strides and JavaScript's numbers stay exact.
  constexpr int64_t limit = int64_t{1} << 53U;
  int64_t bytes = byteSize(dtype);
  bool isEmpty = false;
  for (const int64_t size : shape) {
    if (size < 0 || size > limit / bytes) {
      fail(ErrorKind::Format, "a tensor's shape is impossible: the file is damaged.");
    }
    isEmpty = isEmpty || size == 0;
    bytes *= size == 0 ? 1 : size;
  }
  return isEmpty ? 0 : static_cast<uint64_t>(bytes);
}

uint64_t StoredTensor::byteCount() const { return checkedByteCount(dtype, shape); }

int64_t StoredTensor::elementCount() const {
  return static_cast<int64_t>(byteCount()) / byteSize(dtype);
}

const StoredLeaf* Document::leafAt(NodeId node) const {
  return structure.isLeaf(node) ? &leaves[static_cast<size_t>(structure.firstLeaf(node))] : nullptr;
}

void Document::addLeaf(StoredTensor tensor) {
  leaves.push_back({.kind = LeafKind::Tensor, .tensor = static_cast<int32_t>(tensors.size())});
  tensors.push_back(std::move(tensor));
}

}  // namespace treejit
