#include <catch2/catch_test_macros.hpp>
#include <vector>

#include "backend/cpu/kernel_case.h"

namespace treejit::test {
namespace {

using kernel::Opcode;
using kernel::ValueId;

// max(A B + bias, row), with the product as a second result. Batch axes broadcast at random.
void addMatmul(KernelCase& test, DType type) {
  test.kernel.kind = kernel::Kind::Matmul;
  const int column = test.kernel.parallelCount - 1;
  const uint32_t columnBit = 1U << column;
  const uint32_t rowBit = columnBit >> 1U;
  const ValueId left = test.load(type, ~columnBit & ~test.upTo(rowBit), test.upTo(2) == 0);
  const ValueId right = test.load(type, ~rowBit & ~test.upTo(rowBit), test.upTo(2) == 0);
  const ValueId product =
      test.builder.add({Opcode::Contract, type, {left, right, kernel::noValue}});
  const ValueId row = test.builder.add({.opcode = Opcode::Index,
                                        .type = DType::Int32,
                                        .immediate = static_cast<uint64_t>(column - 1)});
  const ValueId biased = test.builder.apply(Opcode::Add, product, test.load(type, columnBit));
  test.store(test.builder.apply(Opcode::Max, biased, test.builder.convert(row, type)));
  test.store(product);
}

struct Sizes {
  std::vector<int> parallel;
  std::vector<int> reduce;
};

void checkMatmuls(const std::vector<Sizes>& cases) {
  unsigned seed = 0;
  for (const Sizes& sizes : cases) {
    for (const DType type : {DType::Float32, DType::Float64}) {
      CAPTURE(sizes.parallel, sizes.reduce);
      KernelCase test(++seed, sizes.parallel, sizes.reduce);
      test.isTame = true;
      addMatmul(test, type);
      test.check();
    }
  }
}

}  // namespace

TEST_CASE("tiles of every width agree with the oracle on every instruction set") {
  forEachTarget(
      [] { checkMatmuls({{{17, 3}, {4}}, {{7, 13}, {5}}, {{7, 29}, {2}}, {{7, 70}, {3}}}); });
}

TEST_CASE("matmuls that are empty, thin, batched or cut into parts agree with the oracle") {
  checkMatmuls({{{0, 9}, {3}},
                {{9, 0}, {3}},
                {{9, 9}, {0}},
                {{2, 0, 9, 9}, {2}},
                {{1, 40}, {9}},
                {{40, 1}, {37}},
                {{30, 2, 2}, {2}},
                {{3, 2, 8, 9}, {2, 3}},
                {{2, 7, 7}, {3, 90}},
                {{270, 4}, {2}},
                {{2, 4, 300}, {2}}});
}

TEST_CASE("how a matmul is cut into ranges does not change its bits") {
  KernelCase test(1, {23, 19}, {300});
  test.isTame = true;
  addMatmul(test, DType::Float32);
  // Fills the low bytes of A, so that sums round.
  for (size_t byte = 0; byte < test.buffers[0].size(); byte += 4) {
    test.buffers[0][byte] = static_cast<std::byte>(test.upTo(256));
  }
  CHECK(test.interpreted(1) == test.interpreted());
}

}  // namespace treejit::test
