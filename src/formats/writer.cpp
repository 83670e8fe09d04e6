#include "formats/writer.h"

#include <set>

#include "base/error.h"
#include "formats/npy.h"
#include "formats/npz.h"
#include "formats/safetensors.h"
#include "nest/path.h"

namespace treejit {
namespace {

FileLayout layOutNpy(const NamedTensor& tensor) {
  const uint64_t bytes = checkedByteCount(tensor.dtype, tensor.shape);
  const std::string header = npyHeader(tensor.dtype, tensor.shape);
  return {.size = header.size() + bytes,
          .offsets = {header.size()},
          .frame = [header](const ByteSource&, const FileLayout::Put& put) { put(0, header); }};
}

}  // namespace

void requireHeaderFits(uint64_t bytes) {
  if (bytes <= maxHeaderBytes) return;
  fail(ErrorKind::Limit, "a file's names and metadata may take ", maxHeaderBytes,
       " bytes at most. Keep bulk data in tensors, or use several files.");
}

FileLayout layOutFile(FileFormat format, const std::vector<NamedTensor>& tensors,
                      const Metadata& metadata) {
  std::set<std::string_view> names;
  for (const NamedTensor& tensor : tensors) {
    if (!names.insert(tensor.name).second) {
      fail(ErrorKind::Value, "two tensors are named ", quotedText(tensor.name), ". Rename one.");
    }
  }
  if (format == FileFormat::Safetensors) return layOutSafetensors(tensors, metadata);
  if (format == FileFormat::Npz) return layOutNpz(tensors, metadata);
  if (format != FileFormat::Npy || tensors.size() != 1 || !metadata.empty()) {
    fail(ErrorKind::Value, "tensors are written as safetensors or npz, or a single one as npy.");
  }
  return layOutNpy(tensors.front());
}

std::string writeFile(FileFormat format, const std::vector<NamedTensor>& tensors,
                      const Metadata& metadata) {
  const FileLayout layout = layOutFile(format, tensors, metadata);
  std::string file = zeroBytes(layout.size);
  const auto put = [&](uint64_t offset, std::string_view piece) {
    piece.copy(&file[static_cast<size_t>(offset)], piece.size());
  };
  for (size_t index = 0; index < tensors.size(); ++index) {
    const NamedTensor& tensor = tensors[index];
    ensure(tensor.bytes.size() == checkedByteCount(tensor.dtype, tensor.shape),
           "a tensor's bytes fit its shape");
    put(layout.offsets[index], tensor.bytes);
  }
  layout.frame(MemorySource(file), put);
  return file;
}

}  // namespace treejit
