// A file that stays in a JavaScript Uint8Array. Only the pieces being read enter the heap.
#pragma once

#include <emscripten/val.h>

#include <string_view>
#include <utility>

#include "formats/bytes.h"

namespace treejit {

// Valid until the heap next grows, so the receiver copies it at once.
inline emscripten::val heapView(std::string_view bytes) {
  return emscripten::val(emscripten::typed_memory_view(
      bytes.size(), reinterpret_cast<const unsigned char*>(bytes.data())));
}

class HostSource final : public ByteSource {
 public:
  explicit HostSource(emscripten::val bytes)
      : bytes_(std::move(bytes)), size_(static_cast<uint64_t>(bytes_["length"].as<double>())) {}

  [[nodiscard]] uint64_t size() const override { return size_; }

 private:
  void copy(uint64_t offset, std::span<char> out) const override {
    const auto piece = bytes_.call<emscripten::val>("subarray", static_cast<double>(offset),
                                                    static_cast<double>(offset + out.size()));
    heapView({out.data(), out.size()}).call<void>("set", piece);
  }

  emscripten::val bytes_;
  uint64_t size_;
};

}  // namespace treejit
