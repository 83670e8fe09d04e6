#include "formats/bytes.h"

#include "base/error.h"

namespace treejit {
namespace {

void requireWithin(uint64_t offset, uint64_t length, uint64_t size) {
  if (offset > size || length > size - offset) {
    fail(ErrorKind::Format,
         "the file ends too early: it was cut short or is damaged. Download or save it again.");
  }
}

}  // namespace

std::string ByteSource::read(uint64_t offset, uint64_t length) const {
  requireWithin(offset, length, size());
  std::string bytes = zeroBytes(length);
  copy(offset, bytes);
  return bytes;
}

void MemorySource::copy(uint64_t offset, std::span<char> out) const {
  bytes_.copy(out.data(), out.size(), static_cast<size_t>(offset));
}

std::string zeroBytes(uint64_t count) {
  std::string bytes;
  if (count > bytes.max_size()) {
    fail(ErrorKind::Limit, count, " bytes do not fit in this program's memory.");
  }
  bytes.resize(static_cast<size_t>(count));
  return bytes;
}

uint64_t littleEndian(std::string_view bytes, size_t offset, size_t width) {
  requireWithin(offset, width, bytes.size());
  uint64_t value = 0;
  while (width-- > 0) value = (value << 8U) | static_cast<uint8_t>(bytes[offset + width]);
  return value;
}

void appendLittleEndian(std::string& out, uint64_t value, size_t width) {
  for (; width > 0; --width, value >>= 8U) out += static_cast<char>(value);
}

}  // namespace treejit
