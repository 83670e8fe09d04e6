// Trees to and from safetensors, npy and npz files. As in JavaScript, a tensor's stored name is the
// keys down to it, joined by slashes.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "formats/document.h"
#include "native/tree.h"

namespace treejit::native {

std::string readBytes(const std::string& path);
// The file is replaced only once all of it is written.
void writeBytes(const std::string& path, std::string_view bytes);

// From `first` to before `second`, along axis 0.
using Rows = std::pair<int64_t, int64_t>;

// Opening reads only the header.
class DataFile {
 public:
  explicit DataFile(const std::string& path);

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] const Document& document() const { return document_; }
  [[nodiscard]] Tensor read(const StoredTensor& stored) const;
  // It reads no other rows, unless a checksum, compression or Fortran order makes it.
  [[nodiscard]] Tensor read(const StoredTensor& stored, Rows rows) const;

 private:
  std::string path_;
  std::shared_ptr<const ByteSource> source_;
  Document document_;
};

// Reads the tensor that was found for a leaf.
using TensorReader = std::function<Tensor(int32_t leaf, const DataFile&, const StoredTensor&)>;

// A list of arguments, with a tensor from the files for each spec in `signature`. The first key,
// the argument's position, may be left out of names where that is not ambiguous; and a lone spec
// takes a lone tensor of any name.
Tree argumentsFrom(const Tree& signature, std::span<const DataFile> files,
                   const TensorReader& reader = {});

// An object of tensors by stored name; for an npy file, its tensor.
Tree load(const std::string& path);
// Writes the tensors as npy or npz if the path ends so, and else as safetensors. With a loaded
// function's `resultJson`, JavaScript's `load` gives its containers and static leaves too.
void save(const std::string& path, const Tree& tree, std::string_view treeJson = {});

}  // namespace treejit::native
