#include "backend/wasm/packing.h"

#include <algorithm>
#include <cstring>

#include "backend/wasm/tiles.h"

namespace treejit::wasm {
namespace {

using Words = uint32_t __attribute__((vector_size(vectorBytes)));

[[gnu::always_inline]] inline Words loadWords(const std::byte* source) {
  Words words;
  std::memcpy(&words, source, vectorBytes);
  return words;
}

[[gnu::always_inline]] inline void storeWords(std::byte* target, Words words) {
  std::memcpy(target, &words, vectorBytes);
}

// Stores the low halves of two vectors, and one step further their high halves.
[[gnu::always_inline]] inline void storeHalves(std::byte* target, ptrdiff_t step, Words first,
                                               Words second) {
  storeWords(target, __builtin_shufflevector(first, second, 0, 1, 4, 5));
  storeWords(target + step, __builtin_shufflevector(first, second, 2, 3, 6, 7));
}

// Transposes as many rows as a vector has lanes, for so many vectors along them.
void transposeStrip(RowCopy copy, int vectorCount, bool isWide) {
  auto [source, sourceStep, target, targetStep] = copy;
  for (; vectorCount > 0; --vectorCount, source += vectorBytes, target += 2 * targetStep) {
    const Words a = loadWords(source);
    const Words b = loadWords(source + sourceStep);
    if (isWide) {
      storeHalves(target, targetStep, a, b);
      continue;
    }
    const Words c = loadWords(source + (2 * sourceStep));
    const Words d = loadWords(source + (3 * sourceStep));
    storeHalves(target, targetStep, __builtin_shufflevector(a, b, 0, 4, 1, 5),
                __builtin_shufflevector(c, d, 0, 4, 1, 5));
    target += 2 * targetStep;
    storeHalves(target, targetStep, __builtin_shufflevector(a, b, 2, 6, 3, 7),
                __builtin_shufflevector(c, d, 2, 6, 3, 7));
  }
}

void copyElements(RowCopy copy, int count, int elementBytes) {
  auto [source, sourceStep, target, targetStep] = copy;
  for (; count > 0; --count, source += sourceStep, target += targetStep) {
    if (elementBytes == 4) {
      std::memcpy(target, source, 4);
    } else if (elementBytes == 8) {
      std::memcpy(target, source, 8);
    } else if (elementBytes == 2) {
      std::memcpy(target, source, 2);
    } else {
      *target = *source;
    }
  }
}

// Reads a few rows at a time from end to end, which the processor can prefetch.
void copyPanels(const Packing packing, int panelCount, std::byte* panels) {
  static_assert(tileVectors == 2);
  constexpr int rowsAtOnce = 8;
  for (int first = 0; first < packing.termCount; first += rowsAtOnce) {
    const int last = std::min(first + rowsAtOnce, packing.termCount);
    for (int panel = 0; panel < panelCount; ++panel) {
      const std::byte* source = packing.source + (panel * panelBytes);
      std::byte* target = panels + ((panel * packing.termCount + first) * panelBytes);
      for (int term = first; term < last; ++term, target += panelBytes) {
        const std::byte* row = source + packing.offsets[term];
        storeWords(target, loadWords(row));
        storeWords(target + vectorBytes, loadWords(row + vectorBytes));
      }
    }
  }
}

}  // namespace

void transposeBlock(const RowCopy& copy, int rowCount, int rowLength, int elementBytes) {
  const int lanes = vectorBytes / elementBytes;
  const int stripRows = lanes > 4 ? 0 : rowCount - (rowCount % lanes);
  for (int row = 0; row < rowCount; ++row) {
    RowCopy part{copy.source + (row * copy.sourceStep), copy.sourceStep,
                 copy.target + (row * elementBytes), copy.targetStep};
    const int done = row < stripRows ? rowLength & -lanes : 0;
    if (done > 0 && (row & (lanes - 1)) == 0) transposeStrip(part, done / lanes, elementBytes == 8);
    if (done == rowLength) continue;
    copyElements({part.source + (done * elementBytes), elementBytes,
                  part.target + (done * copy.targetStep), copy.targetStep},
                 rowLength - done, elementBytes);
  }
}

void packPanels(const Packing& packing, int elementBytes, std::byte* panels) {
  const int width = panelBytes / elementBytes;
  int panel = 0;
  if (packing.columnStep == elementBytes) {
    panel = packing.columnCount / width;
    copyPanels(packing, panel, panels);
  }
  for (; panel * width < packing.columnCount; ++panel) {
    const std::byte* source = packing.source + (ptrdiff_t{packing.columnStep} * panel * width);
    std::byte* target = panels + (panel * packing.termCount * panelBytes);
    const int columns = std::min(width, packing.columnCount - (panel * width));
    if (columns < width) std::memset(target, 0, packing.termCount * panelBytes);
    if (packing.hasAdjacentTerms) {
      transposeBlock({source + packing.offsets[0], packing.columnStep, target, panelBytes}, columns,
                     packing.termCount, elementBytes);
      continue;
    }
    const std::byte* end =
        source + packing.offsets[packing.termCount - 1] + (columns * elementBytes);
    for (int term = 0; term < packing.termCount; ++term, target += panelBytes) {
      const std::byte* row = source + packing.offsets[term];
      // The columns that a panel has to spare may hold any of the operand's numbers.
      if (packing.columnStep == elementBytes && row + panelBytes <= end) {
        storeWords(target, loadWords(row));
        storeWords(target + vectorBytes, loadWords(row + vectorBytes));
        continue;
      }
      copyElements({row, packing.columnStep, target, elementBytes}, columns, elementBytes);
    }
  }
}

}  // namespace treejit::wasm
