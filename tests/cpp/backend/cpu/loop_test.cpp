#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <cmath>
#include <cstring>
#include <vector>

#include "backend/cpu/kernel_case.h"
#include "math/function.h"

namespace treejit::test {
namespace {

using enum DType;
using enum kernel::Opcode;
using kernel::noValue;
using kernel::Opcode;
using kernel::ValueId;

std::vector<DType> valueTypes() { return {Bool, Int32, UInt32, Int64, UInt64, Float32, Float64}; }

std::vector<DType> elementTypes() {
  return {Bool, UInt8, Int32,  UInt32, Int64,   Float32, Float64,
          Int8, Int16, UInt16, UInt64, Float16, BFloat16};
}

std::vector<Opcode> combiners(DType type) {
  if (type == Bool) return {And, Or};
  return {Add, Mul, Min, Max};
}

ValueId mathOf(KernelCase& test, math::Function function, ValueId x, ValueId y = noValue) {
  return test.builder.add(
      {Math, test.builder.typeOf(x), {x, y, noValue}, static_cast<uint64_t>(function)});
}

// Grows a body at random, and knows which of its values vary along the row.
class RandomBody {
 public:
  explicit RandomBody(KernelCase& test) : test_(&test), type_(test.oneOf(valueTypes())) {}

  void grow() {
    const int choice = test_->upTo(12);
    const DType type = test_->upTo(4) == 0 ? test_->oneOf(valueTypes()) : type_;
    kernel::Builder& builder = test_->builder;
    if (values_.empty() || choice == 0) {
      add(test_->load(test_->oneOf(elementTypes()), anyAxes(), test_->upTo(2) == 0));
    } else if (choice == 1) {
      const auto axis = static_cast<uint64_t>(test_->upTo(test_->sizes.size()));
      add(builder.add({.opcode = Index, .type = Int32, .immediate = axis}));
    } else if (choice == 2) {
      test_->parameters.push_back(static_cast<int64_t>(test_->drawBits(Float64)));
      add(builder.add({.opcode = Parameter,
                       .type = Float64,
                       .immediate = static_cast<uint64_t>(test_->kernel.parameterCount++)}));
    } else if (choice == 3) {
      const auto access = static_cast<uint64_t>(test_->addAccess(type, anyAxes(), false, 3));
      add(builder.add({Load, type, {lowBits(), noValue, noValue}, access}));
    } else if (choice == 4) {
      add(builder.apply(test_->oneOf(unaryOpcodes(type)), pick(type)));
    } else if (choice == 5) {
      const std::array operands{pick(Bool), pick(type), pick(type)};
      add(builder.add({test_->upTo(2) == 0 ? Select : SelectRare, type, operands}));
    } else if (choice <= 7 && test_->kernel.reduceAxes() != 0) {
      const Opcode combiner = test_->oneOf(combiners(type));
      // Floats are summed and multiplied only where the order cannot matter.
      const bool isInexact = isFloat(type) && (combiner == Add || combiner == Mul);
      const ValueId term = combiner == Add ? lowBits() : pick(Bool);
      add(test_->reduce(combiner, isInexact ? builder.convert(term, type) : pick(type)));
    } else {
      const ValueId left = pick(type);
      add(builder.apply(test_->oneOf(binaryOpcodes(type)), left, pick(type)));
    }
  }

  // Favours the latest values, so that chains grow long.
  ValueId pick(DType type) {
    if (test_->upTo(12) == 0) return test_->builder.bits(type, test_->drawBits(type));
    const size_t reach = test_->upTo(3) == 0 ? values_.size() : std::min<size_t>(values_.size(), 3);
    return test_->builder.convert(values_[values_.size() - 1 - test_->upTo(reach)], type);
  }

  ValueId lowBits() {
    return test_->builder.apply(And, pick(Int32), test_->builder.bits(Int32, 3));
  }

  [[nodiscard]] bool variesInRow(ValueId value) const {
    const kernel::Kernel& kernel = test_->kernel;
    std::vector<bool> varies;
    for (const auto& [opcode, type, operands, immediate] : kernel.body) {
      bool here = opcode == Index && static_cast<int>(immediate) >= kernel.parallelCount;
      for (int axis = kernel.parallelCount; opcode == Load && axis < kernel.axisCount(); ++axis) {
        here = here || kernel.accesses[immediate].strides[axis] != 0;
      }
      for (const ValueId operand : operands) here = here || (operand != noValue && varies[operand]);
      varies.push_back(here && opcode != Reduce);
    }
    return varies[value];
  }

  [[nodiscard]] const std::vector<ValueId>& values() const { return values_; }

 private:
  void add(ValueId value) { values_.push_back(value); }
  uint32_t anyAxes() { return test_->upTo(2) == 0 ? ~0U : test_->upTo(16); }

  KernelCase* test_;
  DType type_;
  std::vector<ValueId> values_;
};

// Sizes with one long axis at most, around the sizes of groups and blocks.
std::vector<int> randomSizes(std::mt19937& random, size_t count) {
  std::vector<int> sizes(count);
  for (int& size : sizes) size = random() % 24 == 0 ? 0 : static_cast<int>(1 + (random() % 3));
  const std::array longSizes{5, 31, 32, 33, 64, 100, count < 3 ? 1100 : 7};
  sizes[random() % count] = longSizes[random() % longSizes.size()];
  return sizes;
}

}  // namespace

TEST_CASE("every opcode and conversion agrees with the oracle on every instruction set") {
  forEachTarget([] {
    for (const DType type : valueTypes()) {
      KernelCase test(1, {2, 133});
      const ValueId a = test.load(type, 3);
      const ValueId b = test.load(type, 3);
      const ValueId uniform = test.load(type, 1);
      for (const Opcode opcode : unaryOpcodes(type)) test.store(test.builder.apply(opcode, a));
      for (const Opcode opcode : binaryOpcodes(type)) {
        test.store(test.builder.apply(opcode, a, b));
        test.store(test.builder.apply(opcode, a, uniform));
      }
      test.store(test.builder.apply(Select, test.load(Bool, 3), a, uniform));
      for (const DType other : valueTypes()) {
        test.store(test.builder.convert(a, other));
        if (byteSize(other) == byteSize(type)) test.store(test.builder.bitcast(a, other));
      }
      test.check();
    }
  });
}

TEST_CASE("two arithmetic steps in a row round as each does alone") {
  forEachTarget([] {
    for (const DType type : {Float32, Float64}) {
      KernelCase test(4, {133});
      for (const Opcode first : {Add, Sub, Mul, Div, Neg}) {
        for (const Opcode second : {Add, Sub, Mul, Div}) {
          // Each has operands of its own, so that no other step shares its result.
          const auto inner = [&] {
            const ValueId a = test.load(type, 1);
            return first == Neg ? test.builder.apply(Neg, a)
                                : test.builder.apply(first, a, test.load(type, 1));
          };
          test.store(test.builder.apply(second, inner(), test.load(type, 0)));
          test.store(test.builder.apply(second, test.load(type, 1), inner()));
        }
      }
      test.check();
    }
  });
}

TEST_CASE("every reduction agrees with the oracle on every instruction set") {
  forEachTarget([] {
    for (const DType type : valueTypes()) {
      KernelCase test(2, {3}, {77});
      test.kernel.vectorAxis = 1;
      for (const Opcode combiner : combiners(type)) {
        test.isTame = isFloat(type) && (combiner == Add || combiner == Mul);
        test.store(test.reduce(combiner, test.load(type, 3)));
      }
      test.isTame = true;
      if (isFloat(type)) test.store(test.reduce(PseudoMax, test.load(type, 3)));
      test.check();
    }
  });
}

TEST_CASE("a long body of narrow and wide values sums each term of a row's end once") {
  for (int length = 1; length <= 11; ++length) {
    KernelCase test(length, {2}, {length});
    test.kernel.extents[1] = Dim::symbol(test.kernel.parameterCount++);
    test.parameters.push_back(length);
    test.kernel.vectorAxis = 1;
    test.isTame = true;
    for (const DType type : {Float32, Int32}) test.store(test.reduce(Add, test.load(type, 3)));
    const ValueId term = test.load(Float64, 3);
    ValueId wide = term;
    for (int count = 0; count < 120; ++count) wide = test.builder.apply(Add, wide, term);
    test.store(wide, true);
    CAPTURE(length);
    test.check();
  }
}

TEST_CASE("elementary functions keep their accuracy in kernels") {
  forEachTarget([] {
    for (const DType type : {Float32, Float64}) {
      KernelCase test(3, {300});
      const ValueId x = test.load(type, 1);
      const ValueId y = test.load(type, 1);
      for (int number = 0; number < math::functionCount; ++number) {
        const auto function = static_cast<math::Function>(number);
        const bool isGamma =
            function == math::Function::Lgamma || function == math::Function::Digamma;
        test.store(mathOf(test, function, isGamma ? test.builder.apply(Abs, x) : x,
                          operandCount(function) == 2 ? y : noValue));
      }
      test.check(type == Float32 ? 0x1p-21 : 0x1p-50);
    }
  });
}

TEST_CASE("random loop nests agree with the oracle") {
  for (unsigned seed = 0; seed < 400; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    const int parallelCount = static_cast<int>(1 + (random() % 2));
    const std::vector<int> sizes = randomSizes(random, parallelCount + (random() % 3));
    KernelCase test(seed, {sizes.begin(), sizes.begin() + parallelCount},
                    {sizes.begin() + parallelCount, sizes.end()});
    RandomBody body(test);
    // Long bodies get other loops than short ones.
    const bool isLong = seed % 5 == 4;
    for (int count = isLong ? 100 + test.upTo(200) : 3 + test.upTo(25); count > 0; --count) {
      body.grow();
    }
    for (int count = isLong ? 40 : 3; count > 0; --count) {
      const ValueId value = count == 1 ? body.values().back() : test.oneOf(body.values());
      test.store(value, body.variesInRow(value));
    }
    test.check();
  }
}

TEST_CASE("scatters keep their order, for every element type") {
  for (unsigned seed = 0; seed < 120; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    KernelCase test(seed, randomSizes(random, 1 + (random() % 3)));
    test.kernel.kind = kernel::Kind::Scatter;
    test.isTame = true;
    const DType element = test.oneOf(elementTypes());
    const int access = test.addAccess(element, test.upTo(8), false, 3);
    const bool accumulates = !isStorageOnly(element) && test.upTo(2) == 0;
    for (int count = 1 + test.upTo(2); count > 0; --count) {
      const ValueId offset =
          test.builder.apply(And, test.load(Int32, test.upTo(8)), test.builder.bits(Int32, 3));
      test.kernel.stores.push_back(
          {access, test.load(element, test.upTo(8)), offset, false, accumulates});
    }
    test.check();
  }
}

TEST_CASE("softmax keeps its exponentials between passes, along either axis") {
  for (const int vectorAxis : {0, 1}) {
    KernelCase test(4, {41}, {vectorAxis == 0 ? 9 : 70});
    test.kernel.vectorAxis = vectorAxis;
    test.isTame = true;
    const ValueId x = test.load(Float32, 3);
    const ValueId power =
        mathOf(test, math::Function::Exp, test.builder.apply(Sub, x, test.reduce(Max, x)));
    test.store(test.builder.apply(Div, power, test.reduce(Add, power)), true);
    test.check(1e-6);
    CHECK(test.interpreted(7) == test.interpreted());
    CHECK(test.emitted(7) == test.emitted());
  }
}

TEST_CASE("the last piece of a split reduction is shorter") {
  for (const int total : {0, 81, 100, 120}) {
    KernelCase test(5, {total == 0 ? 1 : 3, 2}, {40});
    test.kernel.extents[2] = 40;
    test.kernel.splitTotal = test.sized(total);
    test.store(test.reduce(Add, test.load(Int32, 7)));
    test.check();
  }
}

TEST_CASE("an empty row loads nothing, not even what does not vary along it") {
  KernelCase test(6, {3}, {0});
  test.store(
      test.reduce(Max, test.builder.apply(Add, test.load(Float32, 1), test.load(Float32, 0))));
  test.buffers[0] = test.buffers[1] = {};
  test.check();
}

TEST_CASE(
    "a recurrence moves all its carries on together, for a count of turns or on a condition") {
  for (const int turns : {0, 1, 20, -1}) {
    KernelCase test(8, {1}, {std::abs(turns)});
    test.kernel.kind = kernel::Kind::Recurrence;
    kernel::Builder& builder = test.builder;
    const auto carry = [&](DType type, double start, uint64_t number) {
      return builder.add({Carry, type, {builder.constant(type, start), noValue, noValue}, number});
    };
    const ValueId previous = carry(Int32, 0, 0);
    const ValueId current = carry(Int32, 1, 1);
    const ValueId next = builder.apply(Add, previous, current);
    builder.add({Recur, Int32, {current, next, noValue}});
    test.store(builder.add({Recur, Int32, {previous, current, noValue}}));
    if (turns < 0) {
      const ValueId isSmall = builder.apply(Less, current, builder.constant(Int32, 100));
      builder.add({Recur, Bool, {carry(Bool, 1, 2), isSmall, noValue}, 1});
    }
    int32_t fibonacci = 0;
    std::memcpy(&fibonacci, test.interpreted()[0].data(), 4);
    CHECK(fibonacci == (turns < 0 ? 144 : (turns == 20 ? 6765 : turns)));
    CHECK(test.emitted() == test.interpreted());
  }
}

TEST_CASE("long float32 sums keep their accuracy along either axis") {
  for (const int lanes : {1, 24}) {
    const int count = lanes == 1 ? 10'000'000 : 100'000;
    KernelCase test(7, {lanes}, {count});
    test.kernel.vectorAxis = 0;
    test.store(test.reduce(Add, test.builder.constant(Float32, 0.1)));
    for (const Buffers& results : {test.interpreted(), test.emitted()}) {
      float sum = 0;
      std::memcpy(&sum, &results[0][4 * test.kernel.accesses[0].offset.evaluate(test.parameters)],
                  4);
      CHECK(std::abs((sum / (0.1 * count)) - 1) < 1e-6);
    }
  }
}

}  // namespace treejit::test
