// Runs the body of a kernel on one rectangular block at a time, with some operands in scratch. The
// block's columns are the last parallel axis, and its rows another.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "backend/executable.h"

namespace treejit::wasm {

using Position = std::array<int32_t, kernel::maxLoopAxes>;

inline uint32_t addressOf(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }
inline std::byte* pointerTo(uint32_t address) {
  return reinterpret_cast<std::byte*>(uintptr_t{address});
}
int32_t sizeOf(const Dim& dim, const kernel::Word* parameters);

// The Loop over one block of at most `mostColumns`. The `staged` accesses read dense rows in
// scratch instead. A Contract becomes a load of its first factor's access, which must be staged.
kernel::Kernel blockKernel(const kernel::Kernel& whole, int rowAxis, int mostColumns,
                           std::span<const int> staged);

// The sizes and addresses of one call.
class Blocks {
 public:
  static size_t scratchBytes(const kernel::Kernel& whole);
  Blocks(const kernel::Kernel& whole, const kernel::Word* arguments, std::byte* scratch);

  // In bytes, along each axis.
  [[nodiscard]] const uint32_t* stepsOf(size_t access) const {
    return steps_ + (access * (axisCount_ + 1));
  }
  // At the start of the row.
  [[nodiscard]] uint32_t addressAt(size_t access, const Position& position) const;
  // Moves along `axis`, at most to its end, and carries into the axes before it up to `first`.
  void advance(Position& position, int first, int axis, int32_t count) const;

  // Sets up the call of `blockKernel`, but for its staged accesses. Their rows are `stagedStride`
  // elements apart.
  void aim(const Position& corner, int rows, int columns, int stagedStride);
  void stage(size_t access, const std::byte* rows) { words_[access] = addressOf(rows); }
  void run(const Executable& block) const { block.run(words_, 0, rows_, nullptr); }

  Position extents;

 private:
  size_t accessCount_;
  int parameterCount_;
  int parallelCount_;
  int axisCount_;
  int rows_ = 0;
  kernel::Word* words_;
  // For each access, its steps and then its address at the origin.
  uint32_t* steps_;
};

}  // namespace treejit::wasm
