// A kernel value at several neighbouring positions, held in 128-bit registers.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>

#include "backend/wasm/assembler.h"
#include "spec/dtype.h"

namespace treejit::wasm {

constexpr int vectorBytes = 16;
constexpr int maxLanes = 32;

// What the engine offers beyond WebAssembly 2.0.
struct Features {
  bool relaxedSimd = false;
};

// A Bool lane is a mask of all ones or all zeros. Lanes past the last hold anything.
struct Vector {
  DType type = DType::Float32;
  // Whether a lane has 64 bits rather than 32.
  bool isWide = false;
  // 0 for a uniform value: one register with the same number in every lane, which goes with any
  // other vector. Scalars are uniform values.
  int lanes = 0;
  // The bits of a constant.
  std::optional<uint64_t> known;
  std::array<Local, maxLanes / 2> parts{};

  [[nodiscard]] bool isUniform() const { return lanes == 0; }
  [[nodiscard]] int laneBytes() const { return isWide ? 8 : 4; }
  [[nodiscard]] int lanesPerPart() const { return isWide ? 2 : 4; }
  [[nodiscard]] int partCount() const { return std::max(lanes - 1, 0) / lanesPerPart() + 1; }
  [[nodiscard]] Local part(int index) const { return parts[isUniform() ? 0 : index]; }
  // The same registers, read as another type of the same width.
  [[nodiscard]] Vector as(DType other) const {
    Vector result = *this;
    result.type = other;
    return result;
  }
};

inline bool isWide(DType type) { return byteSize(type) == 8; }

// A vector whose parts are still to be filled in.
inline Vector blank(DType type, int lanes) {
  return {.type = type, .isWide = isWide(type), .lanes = lanes};
}

inline Vector uniform(DType type, Local local) {
  Vector result = blank(type, 0);
  result.parts[0] = local;
  return result;
}

}  // namespace treejit::wasm
