#include "backend/cpu/kernel_case.h"

#include "backend/cpu/targets.h"
// The order matters.
#include <hwy/targets.h>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <cmath>
#include <cstring>
#include <limits>
#include <memory>
#include <new>
#include <numeric>

#include "backend/cpu/block.h"
#include "backend/cpu/interpreter.h"
#include "backend/wasm/on_node.h"

namespace treejit::test {

using kernel::Opcode;
using kernel::ValueId;

KernelCase::KernelCase(unsigned seed, const std::vector<int>& parallel,
                       const std::vector<int>& reduce)
    : random(seed), sizes(parallel) {
  sizes.insert(sizes.end(), reduce.begin(), reduce.end());
  for (const int size : sizes) kernel.extents.push_back(sized(size));
  kernel.parallelCount = static_cast<int>(parallel.size());
  kernel.vectorAxis = (upTo(2) == 0 ? kernel.parallelCount : kernel.axisCount()) - 1;
}

Dim KernelCase::sized(int64_t size) {
  if (upTo(2) == 0) return size;
  parameters.push_back(size);
  return Dim::symbol(kernel.parameterCount++);
}

uint64_t KernelCase::drawBits(DType element) {
  using Limits = std::numeric_limits<double>;
  if (element == DType::Bool) return upTo(2);
  const DType type = kernel::valueTypeOf(element);
  if (isTame || upTo(3) == 0) return kernel::bitsOf(type, upTo(9) - 4);
  if (upTo(3) == 0) return random() & kernel::identityOf(Opcode::And, type);
  if (!isFloat(type)) return kernel::identityOf(upTo(2) == 0 ? Opcode::Min : Opcode::Max, type);
  const double odd = oneOf<double>({0, 0.5, 2.5, 1e-40, 1e-310, 0x1p31, 0x1p32, 0x1p63, 0x1p64,
                                    Limits::infinity(), Limits::quiet_NaN(), upTo(9999) / 77.0});
  return kernel::bitsOf(type, upTo(2) == 0 ? odd : -odd);
}

int KernelCase::addAccess(DType element, uint32_t axes, bool isDense, int slack) {
  std::vector<int> order(sizes.size());
  std::iota(order.rbegin(), order.rend(), 0);
  if (!isDense) std::ranges::shuffle(order, random);
  kernel::Access access{static_cast<int>(buffers.size()), 0, std::vector<Dim>(sizes.size())};
  int64_t count = 1 + slack;
  int64_t offset = 0;
  for (const int axis : order) {
    if (((axes >> axis) & 1U) == 0) continue;
    if (!isDense && upTo(4) == 0) count *= 2;
    const bool isReversed = !isDense && upTo(4) == 0;
    if (isReversed) offset += count * (sizes[axis] - 1);
    access.strides[axis] = sized(isReversed ? -count : count);
    count *= sizes[axis];
  }
  access.offset = sized(offset);
  const size_t width = byteSize(element);
  buffers.emplace_back(count * width);
  for (int64_t index = 0; index < count; ++index) {
    const uint64_t bits = drawBits(element);
    std::memcpy(&buffers.back()[index * width], &bits, width);
  }
  kernel.buffers.push_back(element);
  return builder.access(access);
}

ValueId KernelCase::load(DType element, uint32_t axes, bool isDense) {
  return builder.add({.opcode = Opcode::Load,
                      .type = kernel::valueTypeOf(element),
                      .immediate = static_cast<uint64_t>(addAccess(element, axes, isDense))});
}

void KernelCase::store(ValueId value, bool inRow) {
  const uint32_t axes = inRow ? ~0U : ~kernel.reduceAxes();
  kernel.stores.push_back({.access = addAccess(builder.typeOf(value), axes, upTo(3) > 0),
                           .value = value,
                           .inRow = inRow});
}

ValueId KernelCase::reduce(Opcode combiner, ValueId value) {
  return builder.add({Opcode::Reduce,
                      builder.typeOf(value),
                      {value, kernel::noValue, kernel::noValue},
                      static_cast<uint64_t>(combiner)});
}

Buffers KernelCase::interpreted(int range) const {
  Buffers results = buffers;
  std::vector<kernel::Word> arguments;
  for (const auto& buffer : results) arguments.push_back(cpu::addressOf(buffer.data()));
  arguments.insert(arguments.end(), parameters.begin(), parameters.end());
  const auto executable = cpu::interpret({&kernel, 1})[0];
  const size_t bytes = executable->scratchBytes(parameters);
  constexpr std::align_val_t alignment{64};
  const auto release = [](void* memory) { ::operator delete(memory, alignment); };
  const std::unique_ptr<void, decltype(release)> scratch(::operator new(bytes, alignment));
  for (int begin = 0; begin < sizes[0]; begin += range) {
    std::memset(scratch.get(), 0xA5, bytes);
    executable->run(arguments.data(), begin, std::min(begin + range, sizes[0]),
                    static_cast<std::byte*>(scratch.get()));
  }
  return results;
}

void KernelCase::check(double tolerance) const {
  kernel::verify(kernel);
  Buffers wanted = buffers;
  evaluateKernel(kernel, parameters, wanted);
  const int range = sizes[0] % 2 == 0 ? 1 << 30 : (sizes[0] / 3) + 1;
  compare(interpreted(range), wanted, tolerance);
  if (kernel.kind == kernel::Kind::Matmul) return;
  for (const bool relaxedSimd : {false, true}) {
    CAPTURE(relaxedSimd);
    compare(emitted(range, relaxedSimd), wanted, tolerance);
  }
}

Buffers KernelCase::emitted(int range, bool relaxedSimd) const {
  return runOnNode(kernel, parameters, buffers, range, {relaxedSimd});
}

void KernelCase::compare(const Buffers& found, const Buffers& wanted, double tolerance) const {
  for (size_t buffer = 0; buffer < buffers.size(); ++buffer) {
    if (found[buffer] == wanted[buffer]) continue;
    const DType type = kernel.buffers[buffer];
    const size_t width = byteSize(type);
    for (size_t index = 0; index < wanted[buffer].size() / width; ++index) {
      uint64_t actualBits = 0;
      uint64_t expectedBits = 0;
      std::memcpy(&actualBits, &found[buffer][index * width], width);
      std::memcpy(&expectedBits, &wanted[buffer][index * width], width);
      const double actual = kernel::numberOf(type, actualBits);
      const double expected = kernel::numberOf(type, expectedBits);
      const double least = kernel::numberOf(type, 4) / tolerance;
      const bool isNear =
          tolerance > 0 && std::abs(actual - expected) <= tolerance * (std::abs(expected) + least);
      if (actualBits == expectedBits || (std::isnan(actual) && std::isnan(expected)) || isNear) {
        continue;
      }
      CAPTURE(kernel::print(kernel), parameters, buffer, index, actual, expected);
      REQUIRE(actualBits == expectedBits);
    }
  }
  SUCCEED();
}

std::vector<kernel::Opcode> unaryOpcodes(DType type) {
  using enum kernel::Opcode;
  if (type == DType::Bool) return {Not};
  if (isFloat(type)) return {Neg, Abs, Sqrt, Floor, Ceil, Trunc, RoundEven};
  return {Neg, Abs, Not};
}

std::vector<kernel::Opcode> binaryOpcodes(DType type) {
  using enum kernel::Opcode;
  if (type == DType::Bool) return {And, Or, Xor, Min, Max, Equal, NotEqual};
  std::vector opcodes{Add,       Sub,       Mul,   Div,      Min,  Max,
                      PseudoMin, PseudoMax, Equal, NotEqual, Less, LessEqual};
  if (!isFloat(type)) opcodes.insert(opcodes.end(), {Rem, And, Or, Xor, ShiftLeft, ShiftRight});
  return opcodes;
}

void forEachTarget(const std::function<void()>& test) {
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    CAPTURE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    test();
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace treejit::test
