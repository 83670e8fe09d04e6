#include "model/elements.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <functional>

#include "base/error.h"
#include "formats/tensor_data.h"
#include "formats/units.h"

namespace treejit::inspector {
namespace {

constexpr uint64_t maxShownBytes = uint64_t{1} << 30U;
constexpr int mostBins = 48;

template <class Stored>
Stored load(const char* bytes, int64_t index) {
  Stored value;
  std::memcpy(&value, bytes + (index * static_cast<int64_t>(sizeof value)), sizeof value);
  return value;
}

template <class Stored, class Convert = std::identity>
void widen(const char* bytes, std::span<double> out, Convert convert = {}) {
  for (int64_t index = 0; double& number : out) {
    number = static_cast<double>(convert(load<Stored>(bytes, index++)));
  }
}

double fromFloat16(uint16_t bits) {
  // Moved into place, the bits are a float32 that is too small by a fixed factor.
  const uint32_t magnitude = (bits & 0x7FFFU) << 13U;
  const bool isFinite = (bits & 0x7C00U) != 0x7C00U;
  const double value = isFinite ? std::bit_cast<float>(magnitude) * 0x1p112
                                : std::bit_cast<float>(magnitude | 0x7F800000U);
  return (bits & 0x8000U) != 0 ? -value : value;
}

float fromBFloat16(uint16_t bits) { return std::bit_cast<float>(uint32_t{bits} << 16U); }

template <class Part>
double magnitudeOf(std::array<Part, 2> parts) {
  return std::isnan(parts[0]) || std::isnan(parts[1]) ? NAN
                                                      : std::hypot(parts[0] * 1.0, parts[1] * 1.0);
}

template <class Float>
std::string shortestText(Float value) {
  // Starting here keeps round numbers such as 1000 out of exponent form.
  for (int digits = 6;; ++digits) {
    std::string text = roundedText(value, digits);
    if (digits == 17 || static_cast<Float>(std::strtod(text.c_str(), nullptr)) == value)
      return text;
  }
}

template <class Part>
std::string complexText(std::array<Part, 2> parts) {
  return cat(shortestText(parts[0]), std::signbit(parts[1]) ? " - " : " + ",
             shortestText(std::abs(parts[1])), "i");
}

template <class Visit>
void forEachNumber(const Elements& elements, int64_t first, int64_t count, Visit visit) {
  constexpr int64_t chunk = 512;
  std::array<double, chunk> numbers;
  for (int64_t done = 0; done < count; done += chunk) {
    const auto piece = std::span(numbers).first(static_cast<size_t>(std::min(chunk, count - done)));
    elements.readNumbers(first + done, piece);
    for (const double number : piece) visit(number);
  }
}

void findRange(const Elements& elements, Statistics& found) {
  forEachNumber(elements, 0, elements.count(), [&](double value) {
    if (!std::isfinite(value)) {
      ++(std::isnan(value) ? found.nanCount : found.infinityCount);
      return;
    }
    const bool isFirst = found.finiteCount++ == 0;
    if (isFirst || value < found.lowest) found.lowest = value;
    if (isFirst || value > found.highest) found.highest = value;
    if (value == 0) ++found.zeroCount;
  });
}

}  // namespace

void Elements::readNumbers(int64_t first, std::span<double> out) const {
  const char* start = bytes.data() + (first * byteSize(dtype));
  switch (dtype) {
    case DType::Bool:
    case DType::UInt8: return widen<uint8_t>(start, out);
    case DType::Int8: return widen<int8_t>(start, out);
    case DType::Int16: return widen<int16_t>(start, out);
    case DType::UInt16: return widen<uint16_t>(start, out);
    case DType::Int32: return widen<int32_t>(start, out);
    case DType::UInt32: return widen<uint32_t>(start, out);
    case DType::Int64: return widen<int64_t>(start, out);
    case DType::UInt64: return widen<uint64_t>(start, out);
    case DType::Float16: return widen<uint16_t>(start, out, fromFloat16);
    case DType::BFloat16: return widen<uint16_t>(start, out, fromBFloat16);
    case DType::Float32: return widen<float>(start, out);
    case DType::Float64: return widen<double>(start, out);
    case DType::Complex64: return widen<std::array<float, 2>>(start, out, magnitudeOf<float>);
    case DType::Complex128: return widen<std::array<double, 2>>(start, out, magnitudeOf<double>);
  }
}

std::string Elements::exactText(int64_t index) const {
  double number = 0;
  readNumbers(index, {&number, 1});
  switch (dtype) {
    case DType::Bool: return number != 0 ? "true" : "false";
    case DType::Int64: return std::to_string(load<int64_t>(bytes.data(), index));
    case DType::UInt64: return std::to_string(load<uint64_t>(bytes.data(), index));
    case DType::Float16:
    case DType::BFloat16: return roundedText(number, 5);
    case DType::Float32: return shortestText(static_cast<float>(number));
    case DType::Float64: return shortestText(number);
    case DType::Complex64: return complexText(load<std::array<float, 2>>(bytes.data(), index));
    case DType::Complex128: return complexText(load<std::array<double, 2>>(bytes.data(), index));
    default: return cat(static_cast<int64_t>(number));
  }
}

std::optional<Elements> elementsAt(const Outline& outline, NodeId node) {
  if (const StoredTensor* tensor = outline.tensor(node)) {
    if (tensor->byteCount() > maxShownBytes) {
      fail(ErrorKind::Limit, "It takes ", bytesText(static_cast<int64_t>(tensor->byteCount())),
           ", and the inspector draws tensors of up to ", bytesText(maxShownBytes), ".");
    }
    return Elements{tensor->dtype, tensor->shape, readTensor(*outline.value().source, *tensor)};
  }
  if (outline.structure().isLeaf(node)) return std::nullopt;
  const auto grid = numberGridAt(outline.document(), node);
  if (!grid || grid->values.empty()) return std::nullopt;
  const auto* bytes = reinterpret_cast<const char*>(grid->values.data());
  return Elements{DType::Float64, grid->shape, {bytes, grid->values.size() * sizeof(double)}};
}

Statistics statisticsOf(const Elements& elements) {
  Statistics found;
  findRange(elements, found);
  if (found.finiteCount == 0) return found;
  found.hasIntegerBins = found.lowest == found.highest ||
                         (!isInexact(elements.dtype) && found.highest - found.lowest < mostBins);
  const auto count = static_cast<double>(found.finiteCount);
  const auto bins = static_cast<int>(found.hasIntegerBins
                                         ? found.highest - found.lowest + 1
                                         : std::clamp<double>(2 * std::sqrt(count), 2, mostBins));
  found.histogram.resize(bins);

  // An exact power of two brings the values near 1, where neither squares nor spans overflow.
  const double largest = std::max({-found.lowest, found.highest, 0x1p-1000});
  const double scale = std::ldexp(1.0, -std::ilogb(largest));
  const double lowest = found.lowest * scale;
  const double binsPerUnit = bins == 1 ? 0 : bins / ((found.highest * scale) - lowest);
  double sum = 0;
  forEachNumber(elements, 0, elements.count(), [&](double value) {
    if (!std::isfinite(value)) return;
    sum += value * scale;
    ++found.histogram[std::min(bins - 1,
                               static_cast<int>(((value * scale) - lowest) * binsPerUnit))];
  });
  const double mean = std::clamp(sum / count, lowest, found.highest * scale);
  double squares = 0;
  forEachNumber(elements, 0, elements.count(), [&](double value) {
    if (std::isfinite(value)) squares += ((value * scale) - mean) * ((value * scale) - mean);
  });
  found.mean = mean / scale;
  found.deviation = std::sqrt(squares / count) / scale;
  return found;
}

std::vector<Extreme> extremesOf(const Elements& elements, const BlockGrid& grid) {
  std::vector<Extreme> cells(static_cast<size_t>(grid.cells(0) * grid.cells(1)));
  for (int64_t row = 0; row < grid.size[0]; ++row) {
    Extreme* cell = cells.data() + (row / grid.block[0] * grid.cells(1));
    int64_t index = grid.first + ((grid.start[0] + row) * grid.rowLength) + grid.start[1];
    int64_t leftInBlock = grid.block[1];
    forEachNumber(elements, index, grid.size[1], [&](double value) {
      if (leftInBlock-- == 0) {
        leftInBlock = grid.block[1] - 1;
        ++cell;
      }
      if (cell->index < 0 || std::isnan(value) || std::abs(value) > std::abs(cell->value)) {
        *cell = {value, index};
      }
      ++index;
    });
  }
  return cells;
}

}  // namespace treejit::inspector
