#include "native/files.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <unordered_map>
#include <vector>

#include "base/error.h"
#include "formats/native/file_source.h"
#include "formats/tensor_data.h"
#include "formats/writer.h"
#include "nest/path.h"

namespace treejit::native {
namespace {

bool writeWhole(const std::string& path, const char* mode, std::string_view bytes) {
  std::FILE* file = std::fopen(path.c_str(), mode);
  if (file == nullptr) return false;
  const bool isWritten = std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size();
  return std::fclose(file) == 0 && isWritten;
}

// Renames the tensors of web/nest/json.ts from 0, 1, ... A node follows a bracket and perhaps a
// comma, which neither a list of keys nor a string can.
std::string renamed(std::string_view treeJson, const std::vector<NamedTensor>& tensors) {
  std::string out;
  for (size_t index = 0; index < tensors.size(); ++index) {
    const std::string node = cat(R"(["tensor",")", index, R"("])");
    size_t at = treeJson.find(node);
    while (at != std::string_view::npos && treeJson.substr(0, at).ends_with("\",")) {
      at = treeJson.find(node, at + 1);
    }
    if (at == std::string_view::npos) fail(ErrorKind::Format, "the JSON does not fit the tree.");
    out += cat(treeJson.substr(0, at), R"(["tensor",)", quotedText(tensors[index].name), "]");
    treeJson.remove_prefix(at + node.size());
  }
  return cat(out, treeJson);
}

}  // namespace

std::string readBytes(const std::string& path) {
  const FileSource source(path);
  return source.read(0, source.size());
}

void writeBytes(const std::string& path, std::string_view bytes) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  const bool exists = fs::exists(path, ignored);
  // A pipe or a device cannot be replaced, and a link stays one.
  if (exists && !fs::is_regular_file(path, ignored)) {
    if (writeWhole(path, "wb", bytes)) return;
    fail(ErrorKind::Value, "cannot write ", path, ": ", std::strerror(errno), ".");
  }
  const std::string target = exists ? fs::canonical(path).string() : path;
  const std::string draft = cat(target, ".", getpid(), ".part");
  if (writeWhole(draft, "wb", bytes)) {
    if (exists) fs::permissions(draft, fs::status(target).permissions(), ignored);
    if (std::rename(draft.c_str(), target.c_str()) == 0) return;
  }
  const std::string reason = std::strerror(errno);
  fs::remove(draft, ignored);
  fail(ErrorKind::Value, "cannot write ", path, ": ", reason, ".");
}

DataFile::DataFile(const std::string& path)
    : path_(path), source_(std::make_shared<FileSource>(path)) {
  try {
    document_ = readTensorDocument(*source_);
  } catch (const Error& error) {
    fail(error.kind(), path, ": ", error.what());
  }
}

Tensor DataFile::read(const StoredTensor& stored) const {
  return {stored.dtype, stored.shape, [&](std::span<std::byte> out) {
            auto* next = reinterpret_cast<char*>(out.data());
            streamTensor(*source_, stored,
                         [&](std::string_view piece) { next += piece.copy(next, piece.size()); });
          }};
}

Tensor DataFile::read(const StoredTensor& stored, Rows rows) const {
  const auto [begin, end] = rows;
  if (stored.shape.empty() || begin < 0 || end < begin || end > stored.shape[0]) {
    fail(ErrorKind::Shape, path_, ": the tensor has no rows from ", begin, " to ", end, ".");
  }
  const uint64_t rowBytes = stored.byteCount() / std::max<int64_t>(stored.shape[0], 1);
  uint64_t skipped = begin * rowBytes;
  StoredTensor part = stored;
  part.shape[0] = end - begin;
  const Extent& whole = stored.extent;
  if (!whole.isDeflated && !whole.checksum && !stored.isFortranOrder) {
    const uint64_t bytes = part.byteCount();
    part.extent = {whole.offset + (whole.size - stored.byteCount()) + skipped, bytes, bytes};
    return read(part);
  }
  return {part.dtype, part.shape, [&](std::span<std::byte> out) {
            streamTensor(*source_, stored, [&](std::string_view piece) {
              const size_t start = std::min<uint64_t>(skipped, piece.size());
              skipped -= start;
              out = out.subspan(piece.copy(reinterpret_cast<char*>(out.data()), out.size(), start));
            });
          }};
}

Tree load(const std::string& path) {
  const DataFile file(path);
  const Document& document = file.document();
  std::vector<TreeLeaf> leaves;
  for (const StoredLeaf& leaf : document.leaves) {
    if (leaf.kind != LeafKind::Tensor) {
      failAt(ErrorKind::Format,
             leafPath(document.structure, static_cast<int32_t>(leaves.size()), "file"), leaf.text);
    }
    leaves.emplace_back(file.read(document.tensors[leaf.tensor]));
  }
  return {document.structure, std::move(leaves)};
}

void save(const std::string& path, const Tree& tree, std::string_view treeJson) {
  std::vector<NamedTensor> tensors;
  // The count of each name so far. A repeated one gets it as a suffix.
  std::unordered_map<std::string, int> uses{{"__metadata__", 1}};
  for (int32_t leaf = 0; leaf < std::ssize(tree.leaves()); ++leaf) {
    if (std::holds_alternative<Static>(tree.leaves()[leaf])) continue;
    const Tensor tensor = Tree(tree.leaves()[leaf]).tensor();
    const NodeId node = tree.structure().leafNode(leaf);
    const std::string base = node == 0 ? "tensor" : joinedPath(tree.structure(), node);
    std::string name = base;
    while (!uses.try_emplace(name, 1).second) name = cat(base, "~", ++uses[base]);
    tensors.push_back({name, tensor.dtype(), tensor.shape(), tensor.bytes()});
  }
  const FileFormat format = path.ends_with(".npy")   ? FileFormat::Npy
                            : path.ends_with(".npz") ? FileFormat::Npz
                                                     : FileFormat::Safetensors;
  Metadata metadata;
  if (!treeJson.empty() && format != FileFormat::Npy)
    metadata["treejit.tree"] = renamed(treeJson, tensors);
  writeBytes(path, writeFile(format, tensors, metadata));
}

}  // namespace treejit::native
