#include "formats/zip.h"

#include <algorithm>
#include <initializer_list>
#include <utility>

#include "base/error.h"
#include "nest/path.h"

namespace treejit {
namespace {

constexpr std::string_view localSignature = "PK\3\4";
constexpr std::string_view centralSignature = "PK\1\2";
constexpr std::string_view endSignature = "PK\5\6";
constexpr std::string_view end64Signature = "PK\6\6";
constexpr std::string_view locatorSignature = "PK\6\7";

// The records' fixed parts.
constexpr size_t localSize = 30;
constexpr size_t centralSize = 46;
constexpr size_t endSize = 22;
constexpr size_t end64Size = 56;
constexpr size_t locatorSize = 20;

// A field with this value has its true one in the zip64 extra field.
constexpr uint64_t see64 = 0xFFFFFFFF;
constexpr uint64_t zip64Tag = 1;
constexpr uint64_t zip64Version = 45;
constexpr uint64_t maxShort = 0xFFFF;
constexpr uint64_t deflateMethod = 8;
constexpr uint64_t maxDeflateRatio = 1032;

void requireIntact(bool intact, std::string_view cause) {
  if (intact) return;
  fail(ErrorKind::Format, "the archive is damaged (", cause, "). Download or save it again.");
}

std::string readDirectoryBytes(const ByteSource& source, uint64_t& offset) {
  const uint64_t tailSize = std::min<uint64_t>(source.size(), locatorSize + endSize + maxShort);
  const std::string tail = source.read(source.size() - tailSize, tailSize);
  const size_t end =
      tail.size() < endSize ? std::string::npos : tail.rfind(endSignature, tail.size() - endSize);
  requireIntact(end != std::string::npos, "it has no directory, so it was probably cut short");
  requireIntact(littleEndian(tail, end + 4, 2) == 0, "it is one part of a split archive");
  uint64_t size = littleEndian(tail, end + 12, 4);
  offset = littleEndian(tail, end + 16, 4);
  if (end >= locatorSize && tail.substr(end - locatorSize, 4) == locatorSignature) {
    const std::string end64 = source.read(littleEndian(tail, end - locatorSize + 8, 8), end64Size);
    requireIntact(end64.starts_with(end64Signature), "its zip64 record is missing");
    size = littleEndian(end64, 40, 8);
    offset = littleEndian(end64, 48, 8);
  }
  if (size > maxHeaderBytes) {
    fail(ErrorKind::Limit, "an archive's directory may take ", maxHeaderBytes, " bytes at most.");
  }
  return source.read(offset, size);
}

void widenFields(std::string_view extra, std::initializer_list<uint64_t*> fields) {
  for (size_t tag = 0; tag + 4 <= extra.size(); tag += 4 + littleEndian(extra, tag + 2, 2)) {
    if (littleEndian(extra, tag, 2) != zip64Tag) continue;
    size_t next = tag + 4;
    for (uint64_t* field : fields) {
      if (*field == see64) *field = littleEndian(extra, std::exchange(next, next + 8), 8);
    }
  }
}

// Removes one record from the directory. The extent's offset is still that of the local record.
ZipMember takeMember(std::string_view& directory) {
  requireIntact(directory.starts_with(centralSignature), "its directory is misplaced");
  const auto field = [&](size_t offset, size_t width) {
    return littleEndian(directory, offset, width);
  };
  const auto nameSize = static_cast<size_t>(field(28, 2));
  const auto extraSize = static_cast<size_t>(field(30, 2));
  const size_t size = centralSize + nameSize + extraSize + static_cast<size_t>(field(32, 2));
  requireIntact(size <= directory.size(), "its directory ends too early");
  ZipMember member{.name = std::string(directory.substr(centralSize, nameSize)),
                   .extent = {.offset = field(42, 4),
                              .storedSize = field(20, 4),
                              .size = field(24, 4),
                              .isDeflated = field(10, 2) == deflateMethod,
                              .checksum = static_cast<uint32_t>(field(16, 4))}};
  Extent& extent = member.extent;
  widenFields(directory.substr(centralSize + nameSize, extraSize),
              {&extent.size, &extent.storedSize, &extent.offset});
  if ((field(8, 2) & 1U) != 0) {
    fail(ErrorKind::Format, quotedText(member.name), " is encrypted. Save it without a password.");
  }
  if (!extent.isDeflated && field(10, 2) != 0) {
    fail(ErrorKind::Format, quotedText(member.name), " is compressed by zip method ", field(10, 2),
         ", and treejit reads only deflate. Save it with numpy.savez_compressed.");
  }
  requireIntact(extent.isDeflated ? extent.size / maxDeflateRatio <= extent.storedSize
                                  : extent.size == extent.storedSize,
                "a member claims an impossible size");
  directory.remove_prefix(size);
  return member;
}

void appendFields(std::string& out, size_t width, std::initializer_list<uint64_t> values) {
  for (const uint64_t value : values) appendLittleEndian(out, value, width);
}

// What the local and the central record share. Like NumPy, we always write zip64 sizes.
void appendDescription(std::string& out, const ZipMember& member, uint64_t extraSize) {
  constexpr uint64_t utf8Flag = 0x800;
  constexpr uint64_t firstDate = 0x21;  // 1 January 1980: equal trees give equal files.
  if (member.name.size() > maxShort) {
    fail(ErrorKind::Limit, "a name in an npz file may take ", maxShort,
         " bytes at most. Use safetensors.");
  }
  appendFields(out, 2, {zip64Version, utf8Flag, 0, 0, firstDate});
  appendFields(out, 4, {member.extent.checksum.value_or(0), see64, see64});
  appendFields(out, 2, {member.name.size(), extraSize});
}

}  // namespace

std::vector<ZipMember> readZipDirectory(const ByteSource& source) {
  uint64_t limit = 0;
  const std::string bytes = readDirectoryBytes(source, limit);
  std::vector<ZipMember> members;
  for (std::string_view rest = bytes; !rest.empty();) members.push_back(takeMember(rest));

  // Overlapping members would let a small file claim any amount of data.
  std::vector<Extent*> extents;
  extents.reserve(members.size());
  for (ZipMember& member : members) extents.push_back(&member.extent);
  std::ranges::sort(extents, std::greater<>(), &Extent::offset);
  for (Extent* extent : extents) {
    const uint64_t start = extent->offset;
    const std::string local = source.read(start, localSize);
    requireIntact(local.starts_with(localSignature), "a member is misplaced");
    extent->offset += localSize + littleEndian(local, 26, 2) + littleEndian(local, 28, 2);
    requireIntact(extent->offset <= limit && extent->storedSize <= limit - extent->offset,
                  "members overlap");
    limit = start;
  }
  return members;
}

std::string zipLocalRecord(const ZipMember& member) {
  std::string out(localSignature);
  appendDescription(out, member, 20);
  out += member.name;
  appendFields(out, 2, {zip64Tag, 16});
  appendFields(out, 8, {member.extent.size, member.extent.size});
  return out;
}

std::string zipDirectory(const std::vector<ZipMember>& members, uint64_t offset) {
  std::string out;
  for (const ZipMember& member : members) {
    out += centralSignature;
    appendFields(out, 2, {zip64Version});
    appendDescription(out, member, 28);
    appendFields(out, 2, {0, 0, 0});
    appendFields(out, 4, {0, see64});
    out += member.name;
    appendFields(out, 2, {zip64Tag, 24});
    const uint64_t start = member.extent.offset - zipLocalRecord(member).size();
    appendFields(out, 8, {member.extent.size, member.extent.size, start});
  }
  const uint64_t size = out.size();
  const uint64_t count = members.size();
  // NumPy knows an empty archive only by a plain end record at its start.
  if (count >= maxShort || offset >= see64) {
    out += end64Signature;
    appendFields(out, 8, {end64Size - 12});
    appendFields(out, 2, {zip64Version, zip64Version});
    appendFields(out, 8, {0, count, count, size, offset});
    out += locatorSignature;
    appendFields(out, 4, {0});
    appendFields(out, 8, {offset + size});
    appendFields(out, 4, {1});
  }
  out += endSignature;
  appendFields(out, 2, {0, 0, std::min(count, maxShort), std::min(count, maxShort)});
  appendFields(out, 4, {size, std::min(offset, see64)});
  appendFields(out, 2, {0});
  return out;
}

}  // namespace treejit
