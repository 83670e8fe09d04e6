#include "backend/cpu/tiles.h"

#include "backend/cpu/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/tiles.cpp"
#include <hwy/foreach_target.h>

#include "backend/cpu/vectors_inl.h"

HWY_BEFORE_NAMESPACE();
namespace treejit::cpu::HWY_NAMESPACE {
namespace {

// The sums of a tile fill three quarters of the vector registers.
constexpr size_t wideTileVectors = HWY_REGISTERS >= 32 && !HWY_ARCH_WASM ? 4 : 2;

template <class T, size_t vectors>
void multiplyTile(const Tile& tile) {
  const Tag<T> tag;
  constexpr size_t width = hn::MaxLanes(Tag<T>());
  std::array<std::array<hn::Vec<Tag<T>>, vectors>, tileRows> sums;
  for (auto& row : sums) row.fill(hn::Zero(tag));
  const std::byte* panel = tile.panel;
  HWY_UNROLL(1)
  for (int k = 0; k < tile.depth; ++k, panel += vectors * width * sizeof(T)) {
    for (size_t row = 0; row < tileRows; ++row) {
      const auto factor = hn::Set(tag, *pointerTo<const T>(tile.rows[row] + tile.offsets[k]));
      for (size_t vector = 0; vector < vectors; ++vector) {
        sums[row][vector] =
            hn::MulAdd(factor, lanesAt(tag, panel, vector * width), sums[row][vector]);
      }
    }
  }
  std::byte* result = tile.result;
  const bool accumulates = tile.accumulates;
  const size_t rowBytes = tile.resultRowBytes;
  HWY_UNROLL(tileRows)
  for (size_t row = 0; row < tileRows; ++row, result += rowBytes) {
    for (size_t vector = 0; vector < vectors; ++vector) {
      auto sum = sums[row][vector];
      if (accumulates) sum = hn::Add(sum, lanesAt(tag, result, vector * width));
      setLanes(tag, result, vector * width, sum);
    }
  }
}

template <class T, size_t vectors>
void packPanel(std::byte* panel, int64_t address, const ptrdiff_t* offsets, int depth,
               ptrdiff_t stride, int columns) {
  const Tag<T> tag;
  constexpr int width = hn::MaxLanes(Tag<T>());
  constexpr int panelColumns = vectors * width;
  const bool isDense = stride == 1 && columns == panelColumns;
  HWY_UNROLL(1)
  for (int k = 0; k < depth; ++k, panel += panelColumns * sizeof(T)) {
    const auto* source = pointerTo<const T>(address + offsets[k]);
    for (int lane = 0; lane < panelColumns; lane += width) {
      setLanes(tag, panel, lane, isDense ? hn::LoadU(tag, source + lane) : hn::Zero(tag));
    }
    if (isDense) continue;
    HWY_UNROLL(1)
    for (int column = 0; column < columns; ++column) {
      reinterpret_cast<T*>(panel)[column] = source[column * stride];
    }
  }
}

template <class T, size_t vectors>
TileCode codeOf() {
  return {vectors * hn::MaxLanes(Tag<T>()), multiplyTile<T, vectors>, packPanel<T, vectors>};
}

template <class T>
TileCode tileCodeIn(int64_t columns) {
  if constexpr (!HWY_ARCH_WASM) {
    if (columns <= codeOf<T, 1>().columns) return codeOf<T, 1>();
    if (columns <= codeOf<T, 2>().columns) return codeOf<T, 2>();
  }
  return codeOf<T, wideTileVectors>();
}

}  // namespace

TileCode tileCodeFor(DType type, int64_t columns) {
  return type == DType::Float32 ? tileCodeIn<float>(columns) : tileCodeIn<double>(columns);
}

void subtractRowsFrom(double* target, const double* rows, size_t stride, const double* factors,
                      size_t count, size_t length) {
  const Tag<double> tag;
  constexpr size_t width = hn::MaxLanes(Tag<double>());
  constexpr size_t vectors = 4;
  size_t column = 0;
  for (; column + (vectors * width) <= length; column += vectors * width) {
    std::array<hn::Vec<Tag<double>>, vectors> sums;
    sums.fill(hn::Zero(tag));
    HWY_UNROLL(1)
    for (size_t k = 0; k < count; ++k) {
      for (size_t vector = 0; vector < vectors; ++vector) {
        const auto lanes = hn::LoadU(tag, rows + (k * stride) + column + (vector * width));
        sums[vector] = hn::MulAdd(hn::Set(tag, factors[k]), lanes, sums[vector]);
      }
    }
    for (size_t vector = 0; vector < vectors; ++vector) {
      double* lanes = target + column + (vector * width);
      hn::StoreU(hn::Sub(hn::LoadU(tag, lanes), sums[vector]), tag, lanes);
    }
  }
  HWY_UNROLL(1)
  for (; column < length; ++column) {
    double sum = 0;
    HWY_UNROLL(1)
    for (size_t k = 0; k < count; ++k) sum += factors[k] * rows[(k * stride) + column];
    target[column] -= sum;
  }
}

}  // namespace treejit::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace treejit::cpu {

HWY_EXPORT(tileCodeFor);
HWY_EXPORT(subtractRowsFrom);

TileCode findTileCode(DType type, int64_t columns) {
  return HWY_DYNAMIC_DISPATCH(tileCodeFor)(type, columns);
}

void subtractRows(double* target, const double* rows, size_t stride, const double* factors,
                  size_t count, size_t length) {
  HWY_DYNAMIC_DISPATCH(subtractRowsFrom)(target, rows, stride, factors, count, length);
}

}  // namespace treejit::cpu
#endif
