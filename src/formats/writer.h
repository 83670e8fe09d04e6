// Writes safetensors, npy and npz files.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "formats/document.h"

namespace treejit {

struct NamedTensor {
  std::string name;
  DType dtype = DType::Float32;
  std::vector<int64_t> shape;
  std::string_view bytes;  // In C order. Only `writeFile` reads them.
};

// A whole file in memory. Names are distinct. An npy file holds one tensor and no metadata.
std::string writeFile(FileFormat format, const std::vector<NamedTensor>& tensors,
                      const Metadata& metadata = {});

// For a caller that keeps the file elsewhere: make `size` bytes, copy each tensor to its offset,
// then copy in the pieces that `frame` gives, which fill the rest.
struct FileLayout {
  using Put = std::function<void(uint64_t offset, std::string_view piece)>;

  uint64_t size = 0;
  std::vector<uint64_t> offsets;
  // Reads the tensors back from `file`, if the format has checksums.
  std::function<void(const ByteSource& file, const Put& put)> frame;
};

FileLayout layOutFile(FileFormat format, const std::vector<NamedTensor>& tensors,
                      const Metadata& metadata);

// Holds a header, a directory or metadata to `maxHeaderBytes`.
void requireHeaderFits(uint64_t bytes);

}  // namespace treejit
