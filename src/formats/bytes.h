// Random access to a file's bytes, so that a large file never has to be in memory, or in a
// WebAssembly heap, as a whole. Bytes are held in strings and string views.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>

namespace treejit {

class ByteSource {
 public:
  ByteSource() = default;
  ByteSource(const ByteSource&) = delete;
  ByteSource(ByteSource&&) = delete;
  ByteSource& operator=(const ByteSource&) = delete;
  ByteSource& operator=(ByteSource&&) = delete;
  virtual ~ByteSource() = default;

  [[nodiscard]] virtual uint64_t size() const = 0;

  // Throws a Format error if the range passes the end.
  [[nodiscard]] std::string read(uint64_t offset, uint64_t length) const;

 private:
  // The range is inside the source.
  virtual void copy(uint64_t offset, std::span<char> out) const = 0;
};

// Borrows its bytes.
class MemorySource final : public ByteSource {
 public:
  explicit MemorySource(std::string_view bytes) : bytes_(bytes) {}

  [[nodiscard]] uint64_t size() const override { return bytes_.size(); }

 private:
  void copy(uint64_t offset, std::span<char> out) const override;

  std::string_view bytes_;
};

// Takes consecutive pieces of some bytes. A piece lives only during the call.
using ByteSink = std::function<void(std::string_view piece)>;

// The size of such pieces: a multiple of every element's, and small enough to stay in cache.
constexpr size_t pieceSize = size_t{1} << 18U;

// Throws a Limit error where a size_t is too narrow for the count.
std::string zeroBytes(uint64_t count);

// An unsigned integer of `width` bytes. Reading throws a Format error past the end.
uint64_t littleEndian(std::string_view bytes, size_t offset, size_t width);
void appendLittleEndian(std::string& out, uint64_t value, size_t width);

}  // namespace treejit
