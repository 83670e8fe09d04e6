// The paths that only the WebAssembly back end has. backend/cpu/loop_test.cpp covers the rest.
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cstring>
#include <limits>
#include <string>
#include <vector>

#include "backend/cpu/kernel_case.h"
#include "backend/wasm/listing.h"
#include "backend/wasm/loops.h"
#include "math/function.h"

namespace treejit::test {
namespace {

using enum DType;
using enum kernel::Opcode;
using kernel::noValue;
using kernel::ValueId;

// Accesses to the columns `first` to `last` of a new array whose rows run along the last axis.
std::vector<int> addColumns(KernelCase& test, DType element, int width, int first, int last) {
  const int whole = test.addAccess(element, ~0U, true, width - 1);
  std::vector<int> columns;
  for (int column = first; column <= last; ++column) {
    kernel::Access access = test.kernel.accesses[whole];
    access.offset = column;
    columns.push_back(test.builder.access(access));
  }
  return columns;
}

}  // namespace

TEST_CASE("columns of narrow arrays are read and written in any combination") {
  for (unsigned seed = 0; seed < 150; ++seed) {
    CAPTURE(seed);
    KernelCase test(seed, {static_cast<int>(1 + (seed * 7 % 45))});
    const auto type = test.oneOf<DType>({Float32, Float32, Int32, Float64, UInt8});
    const auto someColumns = [&] {
      const int width = 2 + test.upTo(test.upTo(2) == 0 ? 3 : 8);
      const bool isWhole = test.upTo(3) > 0;
      const int first = isWhole ? 0 : test.upTo(width);
      return addColumns(test, type, width, first,
                        isWhole ? width - 1 : first + test.upTo(width - first));
    };
    std::vector<ValueId> values{test.load(type, 0)};
    for (const uint64_t access : someColumns()) {
      values.push_back(test.builder.add(
          {.opcode = Load, .type = kernel::valueTypeOf(type), .immediate = access}));
    }
    for (const int access : someColumns()) {
      test.kernel.stores.push_back(
          {access, test.builder.apply(Sub, test.oneOf(values), values.back())});
    }
    test.store(test.builder.apply(Less, values[1], values.back()));
    test.check();
  }
}

TEST_CASE("minima and maxima against constants keep NaN and the sign of zero") {
  for (const DType type : {Float32, Float64}) {
    KernelCase test(1, {500});
    const ValueId x = test.load(type, 1);
    for (const double bound : {0.0, -0.0, 1.0, std::numeric_limits<double>::quiet_NaN()}) {
      const ValueId constant = test.builder.constant(type, bound);
      for (const kernel::Opcode opcode : {Min, Max}) {
        test.store(test.builder.apply(opcode, x, constant));
        test.store(test.builder.apply(opcode, constant, x));
      }
    }
    test.check();
  }
}

TEST_CASE("integers divide exactly by constants") {
  for (const DType type : {Int32, UInt32, Int64, UInt64}) {
    KernelCase test(4, {300});
    const ValueId x = test.load(type, 1);
    for (const double divisor :
         {0.0, 1.0, -1.0, 2.0, 3.0, -7.0, 49.0, 256.0, 0x1p30, -0x1p31, 2147483647.0}) {
      const ValueId constant = test.builder.constant(type, divisor);
      for (const ValueId dividend : {x, test.builder.apply(Mul, x, constant)}) {
        test.store(test.builder.apply(Div, dividend, constant));
        test.store(test.builder.apply(Rem, dividend, constant));
      }
    }
    test.check();
  }
}

TEST_CASE("a kernel may have more operands and parameters than registers") {
  for (unsigned seed = 0; seed < 6; ++seed) {
    KernelCase test(seed, {3, 21}, {5});
    ValueId value = test.load(Int32, 7);
    for (int count = 0; count < 40; ++count) {
      const auto number = static_cast<uint64_t>(test.kernel.parameterCount++);
      test.parameters.push_back((2 * count) + 3);
      const ValueId factor =
          test.builder.add({.opcode = Parameter, .type = Int32, .immediate = number});
      value = test.builder.apply(Add, test.builder.apply(Mul, value, factor),
                                 test.load(Int32, test.upTo(8), false));
    }
    test.store(test.reduce(Add, value));
    test.check();
  }
}

TEST_CASE("loops end where an extent is the largest that there is") {
  KernelCase test(5, {1}, {1});
  test.parameters.push_back(std::numeric_limits<int32_t>::max());
  test.kernel.extents[1] = Dim::symbol(test.kernel.parameterCount++);
  test.kernel.vectorAxis = 1;
  test.store(test.reduce(Add, test.builder.constant(Float32, 1)));
  float sum = 0;
  std::memcpy(&sum, test.emitted()[0].data(), sizeof sum);
  CHECK(sum == 0x1p31F);
}

TEST_CASE("a long body makes code in proportion, with few locals") {
  const auto emitChain = [](int length) {
    KernelCase test(2, {100});
    const ValueId x = test.load(Float32, 1);
    ValueId value = x;
    for (int index = 0; index < length; ++index)
      value = test.builder.apply(index % 2 == 0 ? Mul : Sub, value, x);
    test.store(value);
    test.check();
    return wasm::emitLoops(test.kernel, {}).function;
  };
  const wasm::Function shorter = emitChain(2000);
  const wasm::Function longer = emitChain(6000);
  CHECK(longer.code.size() <= 3 * shorter.code.size());
  CHECK(longer.vectorCount < 8);
}

TEST_CASE("the listing spells instructions as the text format does") {
  using Catch::Matchers::ContainsSubstring;
  KernelCase test(3, {64});
  const ValueId x = test.load(Float32, 1);
  const auto sine = static_cast<uint64_t>(math::Function::Sin);
  test.store(
      test.builder.convert(test.builder.add({Math, Float32, {x, noValue, noValue}, sine}), Int32));
  const std::string text = wasm::listKernel(test.kernel);
  for (const char* piece : {"f32x4.relaxed_madd", "i32x4.trunc_sat_f32x4_s", "v128.any_true",
                            "br_if 0", "(local $v0 v128)", "v128.const i32x4 0x"}) {
    CHECK_THAT(text, ContainsSubstring(piece));
  }
  CHECK_THAT(wasm::listKernel(test.kernel, {.relaxedSimd = false}), !ContainsSubstring("relaxed"));
}

}  // namespace treejit::test
