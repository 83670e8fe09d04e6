#include <array>
#include <catch2/catch_test_macros.hpp>
#include <cmath>
#include <cstring>
#include <limits>
#include <vector>

#include "backend/wgsl/on_gpu.h"
#include "math/function.h"

namespace treejit::test {
namespace {

using enum DType;
using enum kernel::Opcode;
using kernel::noValue;
using kernel::Opcode;
using kernel::ValueId;

constexpr double ulp = std::numeric_limits<float>::epsilon();
constexpr std::array valueTypes{Bool, Int32, UInt32, Float32};
constexpr std::array elementTypes{Bool, UInt8, Int8, Int16, UInt16, BFloat16, Int32, Float32};

// Without a body, as routines are.
void addDenseBuffer(KernelCase& test, DType type, int count) {
  std::vector<std::byte>& bytes = test.buffers.emplace_back(count * byteSize(type));
  for (size_t start = 0; start < bytes.size(); start += byteSize(type)) {
    const uint64_t bits = test.drawBits(type);
    std::memcpy(&bytes[start], &bits, byteSize(type));
  }
  test.kernel.buffers.push_back(type);
}

KernelCase& asRoutine(KernelCase& test, kernel::Routine routine) {
  test.kernel.kind = kernel::Kind::Routine;
  test.kernel.routine = routine;
  return test;
}

std::span<float> floatsOf(std::vector<std::byte>& bytes) {
  return {reinterpret_cast<float*>(bytes.data()), bytes.size() / sizeof(float)};
}

}  // namespace

TEST_CASE("WGSL has every opcode and conversion, with more buffers than a device binds") {
  for (const DType type : valueTypes) {
    KernelCase test(1, {3, 333});
    const ValueId a = test.load(type, 3);
    const ValueId b = test.load(type, 3, false);
    for (const Opcode opcode : unaryOpcodes(type)) test.store(test.builder.apply(opcode, a));
    for (const Opcode opcode : binaryOpcodes(type)) test.store(test.builder.apply(opcode, a, b));
    for (const DType to : valueTypes) test.store(test.builder.convert(a, to));
    test.store(test.builder.apply(NotEqual, a, a));
    test.store(test.builder.apply(Select, test.load(Bool, 2), a, b));
    checkOnGpu(test, 2.5 * ulp);
  }
}

TEST_CASE("negative, NaN, infinite and extreme constants make valid WGSL with the right values") {
  using Limits = std::numeric_limits<float>;
  KernelCase test(2, {100});
  const ValueId x = test.load(Float32, 1);
  for (const float number : {-0.95F, 0.F, Limits::quiet_NaN(), Limits::infinity(),
                             -Limits::infinity(), Limits::max(), 1e10F}) {
    const ValueId constant = test.builder.constant(Float32, number);
    test.store(test.builder.apply(Sub, x, constant));
    test.store(test.builder.apply(Mul, x, constant));
    test.store(test.builder.apply(Div, constant, test.builder.constant(Float32, 0)));
  }
  const ValueId lowest = test.builder.constant(Int32, std::numeric_limits<int32_t>::min());
  for (const int divisor : {0, -1}) {
    test.store(test.builder.apply(Div, lowest, test.builder.constant(Int32, divisor)));
    test.store(test.builder.apply(Rem, lowest, test.builder.constant(Int32, divisor)));
  }
  checkOnGpu(test);
}

TEST_CASE("a GPU rounds a float64 in memory to the nearest float32") {
  KernelCase test(3, {4000});
  test.store(test.builder.convert(test.load(Float64, 1), Float32));
  const std::span numbers(reinterpret_cast<double*>(test.buffers[0].data()), 2000);
  for (double& number : numbers) {
    number = std::ldexp((1 << 25) + test.upTo(1 << 25), test.upTo(290) - 180);
  }
  checkOnGpu(test);
}

TEST_CASE("elementary functions on a GPU are within 8 ULP") {
  for (int number = 0; number < math::functionCount; ++number) {
    const auto function = static_cast<math::Function>(number);
    KernelCase test(number, {1500});
    const ValueId x = test.load(Float32, 1);
    const ValueId y = math::operandCount(function) == 2 ? test.load(Float32, 1) : noValue;
    for (auto& buffer : test.buffers) {
      for (float& value : floatsOf(buffer).first(700)) {
        value = std::ldexp(static_cast<float>(test.upTo(20001) - 10000) / 9999, test.upTo(9) - 2);
      }
    }
    // Near their zeros on the negative axis, these two have only absolute accuracy.
    const bool isGamma = function == math::Function::Lgamma || function == math::Function::Digamma;
    const ValueId operand = isGamma ? test.builder.apply(Abs, x) : x;
    test.store(
        test.builder.add({Math, Float32, {operand, y, noValue}, static_cast<uint64_t>(number)}));
    DYNAMIC_SECTION(math::functionName(function)) { checkOnGpu(test, 8 * ulp); }
  }
}

TEST_CASE("workgroups reduce rows and columns of any length, in several stages") {
  unsigned seed = 0;
  for (const std::vector<int>& row : {std::vector{0}, {1}, {9}, {3, 20}, {2100}}) {
    for (const bool walksColumns : {false, true}) {
      KernelCase test(++seed, {row[0] > 1000 ? 1 : 9, row[0] > 9 ? 4 : 31}, row);
      test.kernel.vectorAxis = (walksColumns ? 2 : test.kernel.axisCount()) - 1;
      test.store(test.reduce(Min, test.load(Float32, ~0U, false)));
      const ValueId integers = test.load(Int32, ~0U, false);
      for (const Opcode combiner : {Add, Mul, Min, Max})
        test.store(test.reduce(combiner, integers));
      for (const Opcode combiner : {And, Or})
        test.store(test.reduce(combiner, test.load(Bool, ~0U)));
      test.isTame = true;
      const ValueId x = test.load(Float32, ~0U);
      test.store(test.reduce(Add, x));
      const ValueId shifted = test.builder.apply(Sub, x, test.reduce(PseudoMax, x));
      test.store(test.builder.apply(Add, shifted, test.reduce(Add, shifted)), true);
      checkOnGpu(test);
    }
  }
}

TEST_CASE("the last piece of a split reduction is shorter on a GPU too") {
  KernelCase test(4, {4, 2}, {16, 3});
  test.kernel.splitTotal = test.sized(53);
  test.store(test.reduce(Add, test.load(Int32, ~0U)));
  checkOnGpu(test);
}

TEST_CASE("tiled matmuls take any strides, batches, windows and an epilogue") {
  struct Sizes {
    std::vector<int> parallel;
    std::vector<int> reduce;
  };
  unsigned seed = 0;
  for (const auto& [parallel, reduce] : std::vector<Sizes>{{{1, 1, 66, 65}, {17}},
                                                           {{2, 3, 11, 33}, {2, 3}},
                                                           {{1, 1, 33, 33}, {0}},
                                                           {{1, 1, 5, 5}, {1100}},
                                                           {{2, 1, 16, 66}, {3, 91}},
                                                           {{2, 1, 1, 130}, {20}}}) {
    for (const bool isSymbolic : {false, true}) {
      KernelCase test(++seed, parallel, reduce);
      for (size_t axis = 0; axis < test.sizes.size(); ++axis) {
        test.parameters.push_back(test.sizes[axis]);
        const Dim symbol = Dim::symbol(test.kernel.parameterCount++);
        test.kernel.extents[axis] = isSymbolic ? symbol : test.sizes[axis];
      }
      test.kernel.kind = kernel::Kind::Matmul;
      test.kernel.vectorAxis = 3;
      test.isTame = true;
      const ValueId left = test.load(Float32, ~8U, false);
      const ValueId product = test.builder.apply(Contract, left, test.load(Float32, ~6U, false));
      const ValueId biased = test.builder.apply(Add, product, test.load(Float32, 8));
      test.store(biased);
      test.store(test.builder.apply(Less, biased, test.load(Float32, 15)));
      checkOnGpu(test);
    }
  }
}

TEST_CASE("GPU scatters add up or keep the last store, even to bytes of one word") {
  for (const DType element : elementTypes) {
    KernelCase test(5, {700, 3});
    test.kernel.kind = kernel::Kind::Scatter;
    const ValueId offset =
        test.builder.apply(And, test.load(Int32, 3), test.builder.bits(Int32, 15));
    test.isTame = isFloat(element);
    const ValueId value = test.load(element, 3);
    for (const bool accumulates : {false, true}) {
      if (accumulates && isStorageOnly(element)) continue;
      test.kernel.stores.push_back({.access = test.addAccess(element, 2, true, 15),
                                    .value = value,
                                    .offset = offset,
                                    .accumulates = accumulates});
    }
    checkOnGpu(test);
  }
}

TEST_CASE("a GPU recurrence moves all its carries on together") {
  KernelCase test(6, {1}, {300});
  test.kernel.kind = kernel::Kind::Recurrence;
  const ValueId initial = test.load(Int32, 0);
  const ValueId first = test.builder.add({Carry, Int32, {initial, noValue, noValue}, 0});
  const ValueId second = test.builder.add({Carry, Int32, {initial, noValue, noValue}, 1});
  const ValueId next =
      test.builder.apply(Add, first, test.builder.apply(Xor, second, test.load(Int32, 2)));
  test.store(first, true);
  test.store(test.builder.apply(Recur, second, next));
  test.store(test.builder.apply(Recur, first, second));
  requireClose(test.kernel.buffers, runOnGpu(test), test.interpreted());
}

TEST_CASE("GPU sorts and running totals agree with the CPU's at any length") {
  using enum kernel::Routine;
  unsigned seed = 0;
  for (const kernel::Routine routine : {Sort, ArgSort, RunningSum, RunningProduct}) {
    for (const DType type : {Int32, UInt32, Float32}) {
      const bool isSort = routine == Sort || routine == ArgSort;
      for (const int size : {1, 5, 257, routine == RunningSum && isFloat(type) ? 70000 : 700}) {
        if (routine == RunningProduct && isFloat(type) && size > 5) continue;
        KernelCase test(++seed, {3}, {size});
        test.kernel.extents = {3, Dim::symbol(0)};
        test.kernel.parameterCount = 1;
        test.parameters = {size};
        test.isTame = !isSort && isFloat(type);
        addDenseBuffer(asRoutine(test, routine), type, 3 * size);
        addDenseBuffer(test, routine == ArgSort ? Int32 : type, 3 * size);
        CAPTURE(routine, type, size);
        requireClose(test.kernel.buffers, runOnGpu(test), test.interpreted());
      }
    }
  }
}

TEST_CASE("GPU factorisations agree with the CPU's, pivots and failures included") {
  for (const int size : {1, 2, 19}) {
    const int area = size * size;
    KernelCase factor(size, {3}, {size});
    factor.isTame = true;
    addDenseBuffer(asRoutine(factor, kernel::Routine::Cholesky), Float32, 3 * area);
    addDenseBuffer(factor, Float32, 3 * area);
    const std::span<float> matrices = floatsOf(factor.buffers[0]);
    for (int line = 0; line < 3 * size; ++line) matrices[(line * size) + (line % size)] = 80;
    matrices[area + (size / 2 * (size + 1))] = -1;
    requireClose(factor.kernel.buffers, runOnGpu(factor), factor.interpreted(), 1e-5, 1e-6);

    KernelCase solve(size, {3}, {size, 2});
    solve.isTame = true;
    addDenseBuffer(asRoutine(solve, kernel::Routine::Solve), Float32, 3 * area);
    for (int count = 0; count < 2; ++count) addDenseBuffer(solve, Float32, 3 * size * 2);
    for (int line = 0; line < 3 * size; ++line) {
      floatsOf(solve.buffers[0])[(line * size) + (line % size)] = 0;
      floatsOf(solve.buffers[0])[(line * size) + ((line + 1) % size)] = 80;
    }
    requireClose(solve.kernel.buffers, runOnGpu(solve), solve.interpreted(), 1e-5, 1e-6);
  }
}

}  // namespace treejit::test
