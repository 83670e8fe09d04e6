// Reading and writing files of tensors, for web/formats/. Offsets cross as doubles, as a file may
// be larger than this module's heap.
#include <emscripten/bind.h>
#include <emscripten/val.h>

#include <string>
#include <vector>

#include "base/error.h"
#include "bindings/formats/host_source.h"
#include "formats/tensor_data.h"
#include "formats/writer.h"

namespace treejit {
namespace {

using emscripten::val;

void sendTensor(const ByteSource& source, const StoredTensor& tensor, std::string_view name,
                const val& visitor) {
  const std::vector<double> sizes(tensor.shape.begin(), tensor.shape.end());
  const val shape(emscripten::typed_memory_view(sizes.size(), sizes.data()));
  const std::optional<uint64_t> start = verbatimOffset(source, tensor);
  const val target = visitor.call<val>("tensor", heapView(name), static_cast<int>(tensor.dtype),
                                       shape, start ? static_cast<double>(*start) : -1.0);
  if (start) return;
  double offset = 0;
  streamTensor(source, tensor, [&](std::string_view piece) {
    target.call<void>("set", heapView(piece), offset);
    offset += static_cast<double>(piece.size());
  });
}

// Text crosses as bytes, because Embind's strings lose a leading U+FEFF.
int readTensorFile(const val& bytes, const val& visitor) {
  const HostSource source(bytes);
  const Document document = readTensorDocument(source);
  for (const auto& [key, value] : document.metadata) {
    visitor.call<void>("metadata", heapView(key), heapView(value));
  }
  if (visitor["tensor"].isUndefined()) return static_cast<int>(document.format);
  const auto nameOf = [&](size_t leaf) {
    return document.structure.key(document.structure.leafNode(static_cast<int32_t>(leaf))).text;
  };
  for (size_t leaf = 0; leaf < document.leaves.size(); ++leaf) {
    if (document.leaves[leaf].kind == LeafKind::Tensor) continue;
    failAt(ErrorKind::Format, entryPath(nameOf(leaf)), document.leaves[leaf].text);
  }
  for (size_t leaf = 0; leaf < document.leaves.size(); ++leaf) {
    try {
      sendTensor(source, document.tensors[leaf], nameOf(leaf), visitor);
    } catch (const Error& error) {
      if (document.format == FileFormat::Npy) throw;
      failAt(error.kind(), entryPath(nameOf(leaf)), error.what());
    }
  }
  return static_cast<int>(document.format);
}

NamedTensor describedTensor(const val& description) {
  NamedTensor tensor{.name = description["name"].as<std::string>()};
  const std::optional<DType> dtype = dtypeNamed(description["dtype"].as<std::string>());
  if (!dtype) fail(ErrorKind::DType, "a tensor to write has an unknown dtype.");
  tensor.dtype = *dtype;
  for (const val& size : emscripten::vecFromJSArray<val>(description["shape"])) {
    tensor.shape.push_back(static_cast<int64_t>(size.as<double>()));
  }
  return tensor;
}

val writeTensorFile(int format, const val& descriptions, const val& entries, const val& allocate) {
  const std::vector<val> hosts = emscripten::vecFromJSArray<val>(descriptions);
  std::vector<NamedTensor> tensors;
  tensors.reserve(hosts.size());
  for (const val& host : hosts) tensors.push_back(describedTensor(host));
  Metadata metadata;
  for (const val& entry : emscripten::vecFromJSArray<val>(entries)) {
    metadata.emplace(entry[0].as<std::string>(), entry[1].as<std::string>());
  }
  const FileLayout layout = layOutFile(static_cast<FileFormat>(format), tensors, metadata);
  val file = allocate(static_cast<double>(layout.size));
  for (size_t index = 0; index < hosts.size(); ++index) {
    file.call<void>("set", hosts[index].call<val>("bytes"),
                    static_cast<double>(layout.offsets[index]));
  }
  layout.frame(HostSource(file), [&](uint64_t offset, std::string_view piece) {
    file.call<void>("set", heapView(piece), static_cast<double>(offset));
  });
  return file;
}

}  // namespace

EMSCRIPTEN_BINDINGS(tensorFiles) {
  emscripten::function("readTensorFile", &readTensorFile);
  emscripten::function("writeTensorFile", &writeTensorFile);
}

}  // namespace treejit
