// One model for every data file: a Structure whose leaves are tensors or static values.
//
// Reading a document reads only headers; formats/tensor_data.h fetches a tensor's elements from the
// same source later. A broken file is a Format error that names the cause. Nothing is unpickled.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/bytes.h"
#include "nest/structure.h"
#include "spec/dtype.h"

namespace treejit {

// Besides these, the limits of nest/structure.h hold.
constexpr uint64_t maxJsonBytes = uint64_t{1} << 29U;
constexpr uint64_t maxHeaderBytes = 100'000'000;
constexpr size_t maxStoredRank = 64;

// The numbering is shared with JavaScript.
enum class FileFormat : uint8_t { Json, JsonLines, Safetensors, Npy, Npz };

// A run of a file's bytes: raw, or a member of a zip archive.
struct Extent {
  uint64_t offset = 0;
  uint64_t storedSize = 0;
  uint64_t size = 0;  // Once inflated.
  bool isDeflated = false;
  std::optional<uint32_t> checksum;
};

struct StoredTensor {
  DType dtype = DType::Float32;
  std::vector<int64_t> shape;
  Extent extent;  // The elements are its last `byteCount()` bytes.
  bool isFortranOrder = false;
  bool isBigEndian = false;

  [[nodiscard]] int64_t elementCount() const;
  [[nodiscard]] uint64_t byteCount() const;
};

// Throws for a shape that no file can hold.
uint64_t checkedByteCount(DType dtype, const std::vector<int64_t>& shape);

enum class LeafKind : uint8_t {
  Null,
  Boolean,
  Number,
  String,
  Tensor,
  Unreadable,  // An entry of an archive that is no tensor of ours; the others can still be read.
};

struct StoredLeaf {
  LeafKind kind = LeafKind::Null;
  int32_t tensor = -1;  // A position in Document::tensors.
  double number = 0;    // Also 0 or 1 for a Boolean.
  // A String's contents; why a leaf is Unreadable; or else as the file spells it: null, 1.50, NaN.
  std::string text;
};

using Metadata = std::map<std::string, std::string>;

// An archive is one object, keyed by stored name in the file's order. An npy file is a single leaf,
// and JSON Lines are an array.
struct Document {
  FileFormat format = FileFormat::Json;
  Structure structure;
  std::vector<StoredLeaf> leaves;  // In the structure's order.
  std::vector<StoredTensor> tensors;
  Metadata metadata;

  // Null if the node is a container.
  [[nodiscard]] const StoredLeaf* leafAt(NodeId node) const;

  void addLeaf(StoredTensor tensor);
};

// How errors name an archive's entry: file.w, or file["layers/0/w"].
std::string entryPath(std::string_view name);

// Tells the format by content. The file's name, if known, only settles what content cannot: that a
// single line is JSON Lines, or which format a broken file was meant to have.
Document readDocument(const ByteSource& source, std::string_view fileName = {});

// Likewise, but refuses all but safetensors, npy and npz.
Document readTensorDocument(const ByteSource& source);

}  // namespace treejit
