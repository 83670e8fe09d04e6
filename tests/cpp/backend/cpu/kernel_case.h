// Builds a kernel with seeded buffers, and holds both CPU back ends against the oracle.
#pragma once

#include <functional>
#include <random>
#include <vector>

#include "kernel/builder.h"
#include "support/kernel_oracle.h"

namespace treejit::test {

class KernelCase {
 public:
  KernelCase(unsigned seed, const std::vector<int>& parallel, const std::vector<int>& reduce = {});

  int upTo(size_t count) { return static_cast<int>(random() % count); }
  template <class Item>
  Item oneOf(const std::vector<Item>& items) {
    return items[upTo(items.size())];
  }

  // At random, a constant or a new parameter.
  Dim sized(int64_t size);
  // A new buffer of just the needed size, over the axes in a mask. Unless it is dense, its axes
  // come in any order, direction and spacing. `slack` leaves room for an offset.
  int addAccess(DType element, uint32_t axes, bool isDense, int slack = 0);
  kernel::ValueId load(DType element, uint32_t axes, bool isDense = true);
  void store(kernel::ValueId value, bool inRow = false);
  kernel::ValueId reduce(kernel::Opcode combiner, kernel::ValueId value);
  // Small integers, whose sums are exact in any order, or else values that include the odd ones.
  uint64_t drawBits(DType element);

  // Runs the interpreter on a copy of the buffers, in ranges of axis 0 of this length.
  [[nodiscard]] Buffers interpreted(int range = 1 << 30) const;
  // The same with emitted WebAssembly. Matmuls need the core, so the Node tests cover them.
  [[nodiscard]] Buffers emitted(int range = 1 << 30, bool relaxedSimd = true) const;
  // Bit for bit, unless there is a tolerance relative to a float's magnitude. NaNs are all alike.
  void check(double tolerance = 0) const;

  std::mt19937_64 random;
  std::vector<int> sizes;
  bool isTame = false;
  kernel::Kernel kernel;
  kernel::Builder builder{kernel};
  std::vector<kernel::Word> parameters;
  Buffers buffers;

 private:
  void compare(const Buffers& found, const Buffers& wanted, double tolerance) const;
};

// The opcodes that are defined for a value type.
std::vector<kernel::Opcode> unaryOpcodes(DType type);
std::vector<kernel::Opcode> binaryOpcodes(DType type);

// Runs a test on each instruction set that is both compiled and supported.
void forEachTarget(const std::function<void()>& test);

}  // namespace treejit::test
