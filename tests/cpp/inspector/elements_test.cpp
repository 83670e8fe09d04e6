#include "model/elements.h"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>
#include <cmath>
#include <limits>
#include <numeric>

namespace treejit::inspector {
namespace {

using Catch::Matchers::WithinRel;

template <class Stored>
Elements elementsOf(DType dtype, const std::vector<Stored>& values) {
  Elements elements{
      dtype, {}, {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Stored)}};
  elements.shape = {elements.count()};
  return elements;
}

}  // namespace

TEST_CASE("every float16 is read as its definition says") {
  std::vector<uint16_t> all(1 << 16);
  std::iota(all.begin(), all.end(), 0);
  std::vector<double> read(all.size());
  elementsOf(DType::Float16, all).readNumbers(0, read);
  int faults = 0;
  for (const uint16_t bits : all) {
    const int exponent = (bits >> 10) & 31;
    const int fraction = bits & 1023;
    double expected =
        exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
    if (exponent == 31) expected = fraction == 0 ? INFINITY : NAN;
    if (bits >= 0x8000) expected = -expected;
    faults += (std::isnan(expected) ? std::isnan(read[bits]) : read[bits] == expected) ? 0 : 1;
  }
  CHECK(faults == 0);
}

TEST_CASE("an element's text is exact for every dtype") {
  CHECK(elementsOf<uint8_t>(DType::Bool, {0, 1}).exactText(1) == "true");
  CHECK(elementsOf<uint8_t>(DType::UInt8, {255}).exactText(0) == "255");
  CHECK(elementsOf<int8_t>(DType::Int8, {-128}).exactText(0) == "-128");
  CHECK(elementsOf<int16_t>(DType::Int16, {-32768}).exactText(0) == "-32768");
  CHECK(elementsOf<uint16_t>(DType::UInt16, {65535}).exactText(0) == "65535");
  CHECK(elementsOf<int32_t>(DType::Int32, {-2147483647}).exactText(0) == "-2147483647");
  CHECK(elementsOf<uint32_t>(DType::UInt32, {4294967295}).exactText(0) == "4294967295");
  CHECK(elementsOf<int64_t>(DType::Int64, {-9007199254740993}).exactText(0) == "-9007199254740993");
  CHECK(elementsOf<uint64_t>(DType::UInt64, {~uint64_t{0}}).exactText(0) == "18446744073709551615");
  CHECK(elementsOf<uint16_t>(DType::Float16, {0x7BFF}).exactText(0) == "65504");
  CHECK(elementsOf<uint16_t>(DType::BFloat16, {0xBFC0}).exactText(0) == "-1.5");
  CHECK(elementsOf<float>(DType::Float32, {0.1F}).exactText(0) == "0.1");
  CHECK(elementsOf<float>(DType::Float32, {-0.0F}).exactText(0) == "-0");
  CHECK(elementsOf<double>(DType::Float64, {0.1 + 0.2}).exactText(0) == "0.30000000000000004");
  CHECK(elementsOf<float>(DType::Complex64, {0, 0, 3, -4}).exactText(1) == "3 - 4i");
  CHECK(elementsOf<double>(DType::Complex128, {NAN, INFINITY}).exactText(0) == "NaN + Infinityi");
}

TEST_CASE("statistics cover the finite elements, and count the others") {
  const Statistics found =
      statisticsOf(elementsOf<float>(DType::Float32, {2, NAN, 0, -INFINITY, 4, 10}));
  CHECK(found.finiteCount == 4);
  CHECK(found.nanCount == 1);
  CHECK(found.infinityCount == 1);
  CHECK(found.zeroCount == 1);
  CHECK(found.lowest == 0);
  CHECK(found.highest == 10);
  CHECK(found.mean == 4);
  CHECK_THAT(found.deviation, WithinRel(std::sqrt(14.0)));
  CHECK(std::accumulate(found.histogram.begin(), found.histogram.end(), int64_t{0}) == 4);
  CHECK(found.histogram.back() == 1);

  CHECK(statisticsOf(elementsOf<float>(DType::Float32, {NAN})).histogram.empty());
  CHECK(statisticsOf(elementsOf<int32_t>(DType::Int32, {3, 5, 5})).histogram ==
        std::vector<int64_t>{1, 0, 2});
  CHECK(statisticsOf(elementsOf<float>(DType::Complex64, {3, 4, 0, 1})).highest == 5);
}

TEST_CASE("statistics survive the ends of the float64 range") {
  for (const double size :
       {std::numeric_limits<double>::max(), std::numeric_limits<double>::denorm_min()}) {
    const Statistics found = statisticsOf(elementsOf<double>(DType::Float64, {-size, size}));
    CHECK(found.mean == 0);
    CHECK_THAT(found.deviation, WithinRel(size));
    CHECK(found.histogram.front() == 1);
    CHECK(found.histogram.back() == 1);
  }
}

TEST_CASE("a block shows its NaN, or else its largest magnitude") {
  const Elements matrices = elementsOf<float>(DType::Float32, {9, 9, 9, 9, 9, 9, 9, 9, 9,  //
                                                               1, -5, 2, 3, 4, 0, NAN, 8, 7});
  const auto cells =
      extremesOf(matrices, {.first = 9, .rowLength = 3, .size = {3, 3}, .block = {2, 2}});
  REQUIRE(cells.size() == 4);
  CHECK(cells[0].value == -5);
  CHECK(cells[0].index == 10);
  CHECK(cells[1].value == 2);
  CHECK(std::isnan(cells[2].value));
  CHECK(cells[3].index == 17);
}

}  // namespace treejit::inspector
