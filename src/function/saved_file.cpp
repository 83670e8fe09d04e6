// The container: a safetensors file with one tensor. Its header depends only on the length, so
// reading it takes a comparison, and no JSON parser.
#include <algorithm>
#include <bit>
#include <cstring>

#include "base/error.h"
#include "function/graph_bytes.h"
#include "function/saved.h"

namespace treejit {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view headerStart = R"({"__metadata__":{"treejit.function":")";
constexpr std::string_view version = "1\"";
constexpr size_t wordBytes = 8;
// Room for two lengths of any size.
constexpr size_t headerBytes = 136;
// The tensor starts with the checksum of the rest, and then the length of the record.
constexpr size_t checksumAt = wordBytes + headerBytes;
constexpr size_t lengthAt = checksumAt + wordBytes;
constexpr size_t recordAt = lengthAt + wordBytes;

uint64_t wordAt(std::string_view bytes, size_t offset) {
  uint64_t word = 0;
  std::memcpy(&word, bytes.data() + offset, std::min(wordBytes, bytes.size() - offset));
  return word;
}

void setWord(std::string& bytes, size_t offset, uint64_t word) {
  std::memcpy(bytes.data() + offset, &word, wordBytes);
}

// Each step is one to one, so no change within one word goes unseen.
uint64_t checksumOf(std::string_view file) {
  uint64_t sum = file.size();
  for (size_t offset = lengthAt; offset < file.size(); offset += wordBytes) {
    sum = (sum ^ wordAt(file, offset)) * 0x9E3779B97F4A7C15ULL;
    sum ^= sum >> 32U;
  }
  return sum;
}

std::string headerFor(size_t fileBytes) {
  const size_t count = fileBytes - checksumAt;
  std::string header = cat(std::string(wordBytes, '\0'), headerStart, version,
                           R"(},"function":{"dtype":"U8","shape":[)", count,
                           R"(],"data_offsets":[0,)", count, "]}}");
  header.resize(checksumAt, ' ');
  setWord(header, 0, headerBytes);
  return header;
}

}  // namespace

std::string packSavedFile(SavedParts parts) {
  const size_t size = recordAt + parts.record.size() + parts.captures.size();
  std::string file = headerFor(size);
  file.reserve(size);
  file.resize(recordAt);
  file.append(parts.record).append(parts.captures);
  setWord(file, lengthAt, parts.record.size());
  setWord(file, checksumAt, checksumOf(file));
  return file;
}

SavedParts unpackSavedFile(std::string_view file) {
  if (file.size() < wordBytes || !file.substr(wordBytes).starts_with(headerStart)) {
    fail(ErrorKind::Format, "this is not a saved function. Make one with f.concrete(...).save().");
  }
  requireIntactFunction(file.size() >= recordAt);
  if (!file.substr(wordBytes + headerStart.size()).starts_with(version)) {
    fail(ErrorKind::Format, "the saved function is not of version 1. Use a newer treejit.");
  }
  if (!file.starts_with(headerFor(file.size()))) {
    fail(ErrorKind::Format, "the saved function was cut short, or copied as text. Copy it again.");
  }
  const uint64_t length = wordAt(file, lengthAt);
  requireIntactFunction(wordAt(file, checksumAt) == checksumOf(file) &&
                        length <= file.size() - recordAt);
  file.remove_prefix(recordAt);
  return {file.substr(0, static_cast<size_t>(length)), file.substr(static_cast<size_t>(length))};
}

}  // namespace treejit
