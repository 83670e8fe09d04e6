#include "kernel/expand_math.h"

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <cmath>
#include <cstring>

#include "kernel/builder.h"
#include "math/function.h"
#include "support/kernel_oracle.h"

namespace treejit::test {
namespace {

using kernel::Kernel;
using kernel::Opcode;
using math::Function;

// Stores the sum of some functions of the one parameter and 1.25.
Kernel kernelOf(std::initializer_list<Function> functions, DType type) {
  Kernel kernel{.extents = {1}, .parallelCount = 1, .buffers = {type}, .parameterCount = 1};
  kernel::Builder builder(kernel);
  const auto x = builder.add({.opcode = Opcode::Parameter, .type = type});
  auto sum = builder.constant(type, 0);
  for (const Function function : functions) {
    const auto y = operandCount(function) == 2 ? builder.constant(type, 1.25) : kernel::noValue;
    const auto term =
        builder.add({Opcode::Math, type, {x, y, kernel::noValue}, static_cast<uint64_t>(function)});
    sum = builder.apply(Opcode::Add, sum, term);
  }
  kernel.stores = {{builder.access({0, 0, {0}}), sum}};
  return kernel;
}

double resultOf(const Kernel& kernel, double x) {
  const DType type = kernel.buffers[0];
  Buffers buffers{std::vector<std::byte>(8)};
  evaluateKernel(kernel, {static_cast<kernel::Word>(kernel::bitsOf(type, x))}, buffers);
  uint64_t bits = 0;
  std::memcpy(&bits, buffers[0].data(), sizeof bits);
  return kernel::numberOf(type, bits);
}

}  // namespace

TEST_CASE("an expansion is a valid kernel with the function's values, under each rounding") {
  for (int number = 0; number < math::functionCount; ++number) {
    for (const DType type : {DType::Float32, DType::Float64}) {
      for (const auto rounding :
           {kernel::Rounding::Exact, kernel::Rounding::Loose, kernel::Rounding::Unfused}) {
        const Kernel whole = kernelOf({static_cast<Function>(number)}, type);
        const Kernel expanded = expandMath(whole, rounding);
        verify(expanded);
        CHECK(std::ranges::count(expanded.body, Opcode::Math, &kernel::Instruction::opcode) == 0);
        for (const double x : {0.3, 0.9, 5.75, 1e10}) {
          const double expected = resultOf(whole, x);
          if (!std::isfinite(expected)) continue;
          CAPTURE(functionName(static_cast<Function>(number)), dtypeName(type), x);
          CHECK(std::abs(resultOf(expanded, x) - expected) <=
                std::abs(expected) * (type == DType::Float32 ? 0x1p-21 : 0x1p-50));
        }
      }
    }
  }
}

TEST_CASE("the sine and cosine of one value share their work") {
  const auto sizeOf = [](std::initializer_list<Function> functions) {
    return expandMath(kernelOf(functions, DType::Float64)).body.size();
  };
  CHECK(sizeOf({Function::Sin, Function::Cos}) < sizeOf({Function::Sin}) + 20);
}

}  // namespace treejit::test
