#include "formats/safetensors.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "base/checked.h"
#include "base/error.h"
#include "formats/json.h"
#include "nest/path.h"

namespace treejit {
namespace {

constexpr uint64_t lengthBytes = 8;
constexpr std::string_view metadataKey = "__metadata__";
constexpr std::string_view complexPrefix = "treejit.complex128:";

// In the order of DType.
constexpr std::array<std::string_view, dtypeCount> dtypeCodes{"BOOL", "U8",  "I32", "U32", "I64",
                                                              "F32",  "F64", "C64", "F64", "I8",
                                                              "I16",  "U16", "U64", "F16", "BF16"};

struct Entry {
  std::string_view name;
  std::string_view code;
  std::vector<int64_t> shape;
  uint64_t begin = 0;
  uint64_t end = 0;
};

template <class... Pieces>
[[noreturn]] void failEntry(std::string_view name, const Pieces&... message) {
  failAt(ErrorKind::Format, entryPath(name), message...);
}

std::vector<int64_t> sizesAt(const Document& header, NodeId entry, std::string_view field) {
  const Structure& structure = header.structure;
  const std::optional<NodeId> list = structure.child(entry, Key::named(field));
  const std::string_view name = structure.key(entry).text;
  if (!list || structure.kind(*list) != NodeKind::Array) {
    failEntry(name, "the header has no list \"", field, "\" for this tensor.");
  }
  std::vector<int64_t> sizes;
  for (const NodeId child : structure.children(*list)) {
    const StoredLeaf* leaf = header.leafAt(child);
    const double size = leaf != nullptr && leaf->kind == LeafKind::Number ? leaf->number : -1;
    if (size < 0 || size >= 0x1p53 || size != std::floor(size)) {
      failEntry(name, "\"", field, "\" must hold whole numbers that are not negative.");
    }
    sizes.push_back(static_cast<int64_t>(size));
  }
  return sizes;
}

Entry entryAt(const Document& header, NodeId node) {
  const std::string_view name = header.structure.key(node).text;
  const std::optional<NodeId> dtype = header.structure.child(node, Key::named("dtype"));
  const StoredLeaf* code = dtype ? header.leafAt(*dtype) : nullptr;
  if (code == nullptr) failEntry(name, "the header has no \"dtype\" for this tensor.");
  const std::vector<int64_t> offsets = sizesAt(header, node, "data_offsets");
  if (offsets.size() != 2 || offsets[0] > offsets[1]) {
    failEntry(name, "\"data_offsets\" must be a start and an end.");
  }
  return {.name = name,
          .code = code->text,
          .shape = sizesAt(header, node, "shape"),
          .begin = static_cast<uint64_t>(offsets[0]),
          .end = static_cast<uint64_t>(offsets[1])};
}

// The format has no checksum. Its rule that tensors tile the data is what catches shifted bytes.
void requireTiling(std::vector<Entry> entries, uint64_t dataSize) {
  std::ranges::sort(entries, {}, [](const Entry& at) { return std::pair(at.begin, at.end); });
  uint64_t covered = 0;
  for (const Entry& entry : entries) {
    if (entry.end > dataSize) {
      failEntry(entry.name, "its data ends ",
                counted(static_cast<int64_t>(entry.end - dataSize), "byte"),
                " after the file does. The file was cut short: download or save it again.");
    }
    if (entry.begin != covered) {
      failEntry(entry.name, entry.begin < covered ? "its data overlaps another tensor's."
                                                  : "its data follows a gap.");
    }
    covered = entry.end;
  }
  if (covered != dataSize) {
    fail(ErrorKind::Format, "the file has ",
         counted(static_cast<int64_t>(dataSize - covered), "byte"),
         " after its last tensor. It may have been copied as text.");
  }
}

void addEntry(Document& document, const Entry& entry, uint64_t dataStart) {
  const auto code = std::ranges::find(dtypeCodes, entry.code);
  if (code == dtypeCodes.end()) {
    document.leaves.push_back(
        {.kind = LeafKind::Unreadable,
         .text = cat("treejit has no dtype for ", quotedText(entry.code),
                     ". Convert the tensor to float16 or float32 before saving it.")});
    return;
  }
  const uint64_t size = entry.end - entry.begin;
  StoredTensor tensor{
      .dtype = static_cast<DType>(code - dtypeCodes.begin()),
      .shape = entry.shape,
      .extent = {.offset = dataStart + entry.begin, .storedSize = size, .size = size}};
  if (document.metadata.erase(cat(complexPrefix, entry.name)) > 0 &&
      tensor.dtype == DType::Float64 && !tensor.shape.empty() && tensor.shape.back() == 2) {
    tensor.dtype = DType::Complex128;
    tensor.shape.pop_back();
  }
  if (tensor.byteCount() != size) {
    failEntry(entry.name, "its shape and dtype need ", tensor.byteCount(), " bytes, but it has ",
              size, ".");
  }
  document.addLeaf(std::move(tensor));
}

Document readHeader(const ByteSource& source, uint64_t length) {
  if (length > maxHeaderBytes) {
    fail(ErrorKind::Format, "the file is not safetensors, or its header passes the limit of ",
         maxHeaderBytes, " bytes.");
  }
  const std::string text = source.read(lengthBytes, length);
  if (!text.starts_with('{')) fail(ErrorKind::Format, "the file has no safetensors header.");
  try {
    return readJson(text);
  } catch (const Error& error) {
    fail(error.kind(), "the safetensors header is damaged: ", error.what());
  }
}

}  // namespace

Document readSafetensors(const ByteSource& source) {
  const uint64_t length = littleEndian(source.read(0, lengthBytes), 0, lengthBytes);
  const Document header = readHeader(source, length);
  Document document{.format = FileFormat::Safetensors};
  std::vector<Entry> entries;
  for (const NodeId node : header.structure.children(0)) {
    if (header.structure.key(node).text == metadataKey) {
      document.metadata = metadataAt(header, node);
    } else {
      entries.push_back(entryAt(header, node));
    }
  }
  requireTiling(entries, source.size() - lengthBytes - length);
  StructureBuilder builder;
  builder.open(NodeKind::Object);
  for (const Entry& entry : entries) {
    builder.key(entry.name).leaf();
    addEntry(document, entry, lengthBytes + length);
  }
  document.structure = builder.close().finish();
  return document;
}

FileLayout layOutSafetensors(const std::vector<NamedTensor>& tensors, Metadata metadata) {
  // Wide elements go first, so that every tensor is aligned although there are no gaps.
  FileLayout layout{.offsets = std::vector<uint64_t>(tensors.size())};
  for (int width = 8; width > 0; width /= 2) {
    for (size_t index = 0; index < tensors.size(); ++index) {
      if (std::min(byteSize(tensors[index].dtype), 8) != width) continue;
      layout.offsets[index] = layout.size;
      layout.size += checkedByteCount(tensors[index].dtype, tensors[index].shape);
    }
  }
  std::vector<std::string> members;
  for (size_t index = 0; index < tensors.size(); ++index) {
    const NamedTensor& tensor = tensors[index];
    if (tensor.name == metadataKey)
      fail(ErrorKind::Value, "safetensors reserves ", metadataKey, ".");
    std::vector<int64_t> shape = tensor.shape;
    if (tensor.dtype == DType::Complex128) {
      shape.push_back(2);
      metadata[cat(complexPrefix, tensor.name)] = "real and imaginary parts on the last axis";
    }
    const uint64_t begin = layout.offsets[index];
    members.push_back(cat(quotedText(tensor.name), R"(:{"dtype":")",
                          dtypeCodes.at(static_cast<size_t>(tensor.dtype)), R"(","shape":[)",
                          join(shape, ",", std::identity()), R"(],"data_offsets":[)", begin, ",",
                          begin + checkedByteCount(tensor.dtype, tensor.shape), "]}"));
  }
  if (!metadata.empty()) {
    members.insert(members.begin(), cat(quotedText(metadataKey), ":", metadataJson(metadata)));
  }
  std::string header = cat("{", join(members, ",", std::identity()), "}");
  header.resize(static_cast<size_t>(roundUp(std::ssize(header), 8)), ' ');
  requireHeaderFits(header.size());

  std::string start;
  appendLittleEndian(start, header.size(), lengthBytes);
  start += header;
  for (uint64_t& offset : layout.offsets) offset += start.size();
  layout.size += start.size();
  layout.frame = [start = std::move(start)](const ByteSource&, const FileLayout::Put& put) {
    put(0, start);
  };
  return layout;
}

}  // namespace treejit
