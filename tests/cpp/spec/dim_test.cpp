#include "spec/dim.h"

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <cmath>
#include <random>
#include <vector>

#include "base/error.h"
#include "spec/symbols.h"

using namespace treejit;

namespace {

// An expression as a Dim, beside its value worked out directly.
struct Sample {
  Dim dim;
  int64_t value;
};

Sample randomSample(std::mt19937& random, const std::vector<int64_t>& sizes, int depth) {
  const auto choice = random() % (depth == 0 ? 2 : 6);
  if (choice == 0) {
    const auto constant = static_cast<int64_t>(random() % 9) - 3;
    return {constant, constant};
  }
  if (choice == 1) {
    const auto symbol = static_cast<int>(random() % sizes.size());
    return {Dim::symbol(symbol), sizes[symbol]};
  }
  const Sample left = randomSample(random, sizes, depth - 1);
  if (choice == 2) {
    const auto divisor = static_cast<int64_t>(1 + (random() % 4));
    const double quotient = static_cast<double>(left.value) / static_cast<double>(divisor);
    return {floorDivide(left.dim, divisor), static_cast<int64_t>(std::floor(quotient))};
  }
  const Sample right = randomSample(random, sizes, depth - 1);
  if (choice == 3) return {left.dim + right.dim, left.value + right.value};
  if (choice == 4) return {left.dim - right.dim, left.value - right.value};
  return {left.dim * right.dim, left.value * right.value};
}

std::vector<int64_t> randomSizes(std::mt19937& random) {
  std::vector<int64_t> sizes(3);
  for (int64_t& size : sizes) size = static_cast<int64_t>(random() % 5);
  return sizes;
}

}  // namespace

TEST_CASE("polynomials evaluate as the expressions that built them") {
  std::mt19937 random(1);
  for (int round = 0; round < 500; ++round) {
    const std::vector<int64_t> sizes = randomSizes(random);
    const Sample sample = randomSample(random, sizes, 4);
    INFO(sample.dim.text());
    REQUIRE(sample.dim.evaluate(sizes) == sample.value);
    REQUIRE(sample.dim.substitute([&](int symbol) { return sizes[symbol]; }) == sample.value);
    if (sample.dim.isProvablyNonNegative()) REQUIRE(sample.value >= 0);
  }
}

TEST_CASE("equal polynomials share a spelling") {
  const Dim n = Dim::symbol(0);
  const Dim m = Dim::symbol(1);
  CHECK((n + m) * (n - m) == (n * n) - (m * m));
  CHECK(floorDivide((n * 4) + 5, 2) == (n * 2) + 2);
  CHECK(exactQuotient(n * m * 6, m * 2) == n * 3);
  CHECK_FALSE(exactQuotient((n * 6) + 1, 2));
  CHECK(((n * m * 2) - n + 3).text() == "2*n0*n1-n0+3");
}

TEST_CASE("sizes that pass a trace's guards get the answers that its examples got") {
  std::mt19937 random(2);
  int reuses = 0;
  for (int round = 0; round < 600; ++round) {
    const std::vector<int64_t> examples = randomSizes(random);
    const std::vector<int64_t> later = randomSizes(random);
    Symbols symbols;
    for (const int64_t example : examples) symbols.add("n", example);

    bool agrees = true;
    for (int question = 0; question < 3; ++question) {
      const Sample left = randomSample(random, examples, 1);
      const Sample right = randomSample(random, examples, 1);
      const int64_t laterDifference = (left.dim - right.dim).evaluate(later);
      if (random() % 2 == 0) {
        REQUIRE(symbols.equal(left.dim, right.dim) == (left.value == right.value));
        agrees &= (laterDifference == 0) == (left.value == right.value);
      } else {
        REQUIRE(symbols.atMost(left.dim, right.dim) == (left.value <= right.value));
        agrees &= (laterDifference <= 0) == (left.value <= right.value);
      }
    }
    const auto holds = [&](const Guard& guard) { return guard.holds(later); };
    const bool passes = std::ranges::all_of(symbols.guards(), holds);
    REQUIRE(passes == agrees);
    reuses += passes ? 1 : 0;
  }
  CHECK(reuses > 100);
}

TEST_CASE("a size without an example cannot be pinned") {
  Symbols symbols;
  const Dim batch = symbols.add("batch", std::nullopt);
  CHECK_THROWS_AS(symbols.pin(batch), Error);
  CHECK(symbols.equal(batch, 4));
  CHECK(symbols.pin(batch * 2) == 8);
}
