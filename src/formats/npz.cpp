#include "formats/npz.h"

#include <set>
#include <utility>

#include "base/error.h"
#include "formats/extent.h"
#include "formats/json.h"
#include "formats/npy.h"
#include "formats/zip.h"
#include "nest/unicode.h"

namespace treejit {
namespace {

constexpr std::string_view metadataMember = "__metadata__.json";
constexpr std::string_view extension = ".npy";

// What file managers add when they zip a folder.
bool isClutter(std::string_view name) {
  const bool isFork = name.starts_with("__MACOSX/") && name.find("/._") != std::string_view::npos;
  return isFork || name.ends_with('/') || name.ends_with(".DS_Store");
}

bool isUtf8(std::string_view text) {
  std::string again;
  for (std::string_view rest = text; !rest.empty();) appendCodePoint(again, takeCodePoint(rest));
  return again == text;
}

Metadata readMetadata(const ByteSource& source, const Extent& extent) {
  requireHeaderFits(extent.size);
  std::string text;
  streamExtent(source, extent, 0, [&](std::string_view piece) { text += piece; });
  return metadataAt(readJson(text), 0);
}

void addMember(Document& document, const ByteSource& source, const ZipMember& member,
               std::string_view name) {
  const Extent& extent = member.extent;
  try {
    // NumPy goes by a member's content, whatever its name.
    const bool isNpy = member.name.ends_with(extension) ||
                       (extent.size >= npyMagic.size() &&
                        readExtentStart(source, extent, npyMagic.size()) == npyMagic);
    if (isNpy) {
      addNpyLeaf(document, source, extent);
    } else {
      document.leaves.push_back(
          {.kind = LeafKind::Unreadable,
           .text = "this member is no npy file. Remove it from the archive."});
    }
  } catch (const Error& error) {
    failAt(error.kind(), entryPath(name), error.what());
  }
}

}  // namespace

Document readNpz(const ByteSource& source) {
  Document document{.format = FileFormat::Npz};
  StructureBuilder builder;
  builder.open(NodeKind::Object);
  std::set<std::string_view> names;
  const std::vector<ZipMember> members = readZipDirectory(source);
  for (const ZipMember& member : members) {
    std::string_view name = member.name;
    if (name.ends_with("/data.pkl")) {
      fail(ErrorKind::Format,
           "the file is a PyTorch checkpoint: a pickle, which could run code and "
           "is never opened. Save it with safetensors.torch.save_file.");
    }
    if (name == metadataMember) document.metadata = readMetadata(source, member.extent);
    if (name == metadataMember || isClutter(name)) continue;
    if (name.ends_with(extension)) name.remove_suffix(extension.size());
    if (!isUtf8(name)) {
      failAt(ErrorKind::Format, entryPath(name),
             "the name is not UTF-8. Save it with numpy.savez.");
    }
    if (!names.insert(name).second) {
      failAt(ErrorKind::Format, entryPath(name), "the archive has two arrays of this name.");
    }
    builder.key(name).leaf();
    addMember(document, source, member, name);
  }
  document.structure = builder.close().finish();
  return document;
}

FileLayout layOutNpz(const std::vector<NamedTensor>& tensors, const Metadata& metadata) {
  FileLayout layout;
  std::vector<ZipMember> members;
  std::vector<std::string> starts;  // Of each member: the bytes before a tensor's elements.
  const auto add = [&](std::string name, std::string start, uint64_t elementBytes) {
    ZipMember member{.name = std::move(name)};
    const uint64_t size = start.size() + elementBytes;
    member.extent = {
        .offset = layout.size + zipLocalRecord(member).size(), .storedSize = size, .size = size};
    layout.size = member.extent.offset + size;
    members.push_back(std::move(member));
    starts.push_back(std::move(start));
  };
  for (const NamedTensor& tensor : tensors) {
    const uint64_t bytes = checkedByteCount(tensor.dtype, tensor.shape);
    add(cat(tensor.name, extension), npyHeader(tensor.dtype, tensor.shape), bytes);
    layout.offsets.push_back(layout.size - bytes);
  }
  if (!metadata.empty()) {
    add(std::string(metadataMember), metadataJson(metadata), 0);
    requireHeaderFits(starts.back().size());
  }
  const uint64_t directoryOffset = layout.size;
  layout.size += zipDirectory(members, directoryOffset).size();
  requireHeaderFits(layout.size - directoryOffset);

  layout.frame = [members = std::move(members), starts = std::move(starts), directoryOffset](
                     const ByteSource& file, const FileLayout::Put& put) mutable {
    for (size_t index = 0; index < members.size(); ++index) {
      Extent& extent = members[index].extent;
      put(extent.offset, starts[index]);
      uint32_t checksum = 0;
      streamExtent(file, extent, 0,
                   [&](std::string_view piece) { checksum = extendChecksum(checksum, piece); });
      extent.checksum = checksum;
      const std::string record = zipLocalRecord(members[index]);
      put(extent.offset - record.size(), record);
    }
    put(directoryOffset, zipDirectory(members, directoryOffset));
  };
  return layout;
}

}  // namespace treejit
