// Hashing for interning tables. Equal hashes are always followed by a full comparison.
#pragma once

#include <cstddef>
#include <cstdint>

namespace treejit {

class Hasher {
 public:
  template <class Integer>
  Hasher& add(Integer value) {
    state_ = (state_ ^ static_cast<uint64_t>(value)) * 0x9E3779B97F4A7C15ULL;
    state_ ^= state_ >> 32U;
    return *this;
  }

  [[nodiscard]] size_t value() const { return static_cast<size_t>(state_); }

 private:
  uint64_t state_ = 0x243F6A8885A308D3ULL;
};

}  // namespace treejit
