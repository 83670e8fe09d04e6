#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <cmath>
#include <cstring>
#include <limits>
#include <numeric>
#include <vector>

#include "backend/cpu/kernel_case.h"

namespace treejit::test {
namespace {

using enum DType;
using kernel::Routine;

template <class Number>
std::vector<std::byte> bytesOf(const std::vector<Number>& numbers) {
  const auto bytes = std::as_bytes(std::span(numbers));
  return {bytes.begin(), bytes.end()};
}

template <class Number>
std::vector<Number> numbersIn(const std::vector<std::byte>& bytes) {
  std::vector<Number> numbers(bytes.size() / sizeof(Number));
  std::ranges::copy(bytes, std::as_writable_bytes(std::span(numbers)).begin());
  return numbers;
}

// The result is as large as the last input.
template <class Number>
std::vector<Number> run(Routine routine, DType type, int problems, const std::vector<int>& sizes,
                        const std::vector<std::vector<Number>>& inputs) {
  KernelCase test(0, {problems}, sizes);
  test.kernel.kind = kernel::Kind::Routine;
  test.kernel.routine = routine;
  test.kernel.buffers.assign(inputs.size() + 1, type);
  for (const auto& input : inputs) test.buffers.push_back(bytesOf(input));
  test.buffers.emplace_back(test.buffers.back().size());
  return numbersIn<Number>(test.interpreted().back());
}

template <class Number>
void checkSort(DType type, int size, bool isTame) {
  CAPTURE(dtypeName(type), size, isTame);
  KernelCase test(size, {2}, {size});
  test.isTame = isTame;
  test.addAccess(type, 3, true);
  const std::vector<Number> input = numbersIn<Number>(test.buffers[0]);
  std::vector<int32_t> order(input.size());
  std::vector<Number> sorted;
  for (const int first : {0, size}) {
    const auto part = std::span(order).subspan(first, size);
    std::iota(part.begin(), part.end(), 0);
    std::ranges::stable_sort(
        part, [](Number a, Number b) { return a < b || (!std::isnan(a) && std::isnan(b)); },
        [&](int32_t index) { return input[first + index]; });
    for (const int32_t index : part) sorted.push_back(input[first + index]);
  }
  CHECK(bytesOf(run<Number>(Routine::Sort, type, 2, {size}, {input})) == bytesOf(sorted));
  test.kernel.kind = kernel::Kind::Routine;
  test.kernel.routine = Routine::ArgSort;
  test.addAccess(Int32, 3, true);
  CHECK(numbersIn<int32_t>(test.interpreted()[1]) == order);
}

std::vector<double> randomMatrix(int rows, int columns) {
  std::mt19937 random(rows);
  std::vector<double> matrix(static_cast<size_t>(rows) * columns);
  for (double& element : matrix) element = (static_cast<double>(random() % 2001) / 1000) - 1;
  return matrix;
}

// A B, or A times the transpose of B.
std::vector<double> multiply(const std::vector<double>& a, const std::vector<double>& b, int size,
                             int columns, bool transposes) {
  std::vector<double> product(b.size());
  for (int row = 0; row < size; ++row) {
    for (int column = 0; column < columns; ++column) {
      for (int k = 0; k < size; ++k) {
        product[(row * columns) + column] +=
            a[(row * size) + k] * b[transposes ? (column * size) + k : (k * columns) + column];
      }
    }
  }
  return product;
}

bool isNear(const std::vector<double>& a, const std::vector<double>& b) {
  return std::ranges::equal(a, b, [](double x, double y) { return std::abs(x - y) < 1e-10; });
}

}  // namespace

TEST_CASE("sorting is stable, with NaN last and -0 equal to 0") {
  for (const int size : {0, 1, 2, 17, 96, 97, 192, 193, 300, 4100}) {
    const bool isTame = size == 300;
    checkSort<float>(Float32, size, isTame);
    checkSort<double>(Float64, size, isTame);
    if (size > 1000) continue;
    checkSort<int32_t>(Int32, size, isTame);
    checkSort<uint32_t>(UInt32, size, isTame);
    checkSort<int64_t>(Int64, size, isTame);
  }
}

TEST_CASE("running totals wrap for integers, and keep the accuracy of floats") {
  constexpr int32_t most = std::numeric_limits<int32_t>::max();
  constexpr double infinity = std::numeric_limits<double>::infinity();
  CHECK(run<int32_t>(Routine::RunningSum, Int32, 2, {2}, {{most, 1, 3, -5}}) ==
        std::vector{most, -most - 1, 3, -2});
  CHECK(run<int64_t>(Routine::RunningProduct, Int64, 1, {3}, {{most, 4, -1}}) ==
        std::vector<int64_t>{most, 4LL * most, -4LL * most});
  CHECK(run<double>(Routine::RunningProduct, Float64, 1, {2}, {{3, 0.5}}) ==
        std::vector<double>{3, 1.5});
  CHECK(run<double>(Routine::RunningSum, Float64, 1, {3, 2}, {{1e30, 1, 1, infinity, -1e30, 1}}) ==
        std::vector<double>{1e30, 1, 1e30, infinity, 1, infinity});
  CHECK(run<double>(Routine::RunningSum, Float64, 1, {5}, {{1e30, 1, -1e30, infinity, 1}}) ==
        std::vector<double>{1e30, 1e30, 1, infinity, infinity});
  CHECK(
      run<float>(Routine::RunningSum, Float32, 1, {100'000}, {std::vector(100'000, 0.1F)}).back() ==
      10'000);
}

TEST_CASE("a Cholesky factor times its transpose is the matrix") {
  forEachTarget([] {
    for (const int size : {0, 1, 5, 17, 50}) {
      const std::vector<double> root = randomMatrix(size, size);
      std::vector<double> matrix = multiply(root, root, size, size, true);
      for (int row = 0; row < size; ++row) matrix[(row * size) + row] += 1;
      const auto lower = run<double>(Routine::Cholesky, Float64, 1, {size}, {matrix});
      CHECK(isNear(multiply(lower, lower, size, size, true), matrix));
    }
  });
}

TEST_CASE("Cholesky reads the lower half, and gives NaN unless it is positive definite") {
  const auto lower = run<float>(Routine::Cholesky, Float32, 2, {2}, {{4, 99, 2, 10, 1, 2, 2, 1}});
  CHECK(std::vector(lower.begin(), lower.begin() + 4) == std::vector<float>{2, 0, 1, 3});
  CHECK(std::isnan(lower[4]));
  CHECK(std::isnan(lower[7]));
}

TEST_CASE("solving pivots, and satisfies the equations") {
  CHECK(run<float>(Routine::Solve, Float32, 2, {2, 1}, {{0, 2, 4, 0, 1, 0, 0, 1}, {6, 8, 5, 7}}) ==
        std::vector<float>{2, 3, 5, 7});
  for (const auto [size, sides] : {std::pair{0, 2}, {3, 0}, {1, 1}, {16, 3}, {53, 37}}) {
    const std::vector<double> matrix = randomMatrix(size, size);
    const std::vector<double> right = randomMatrix(size, sides);
    const auto solution = run<double>(Routine::Solve, Float64, 1, {size, sides}, {matrix, right});
    CHECK(isNear(multiply(matrix, solution, size, sides, false), right));
  }
}

}  // namespace treejit::test
