#include "backend/wasm/packing.h"

#include <algorithm>
#include <cstring>

#include "backend/wasm/tiles.h"

namespace treejit::wasm {
namespace {

constexpr int panelBytes = tileVectors * vectorBytes;

using Words = uint32_t __attribute__((vector_size(vectorBytes)));

Words loadWords(const std::byte* source) {
  Words words;
  std::memcpy(&words, source, vectorBytes);
  return words;
}

void storeWords(std::byte* target, Words words) { std::memcpy(target, &words, vectorBytes); }

// Turns one vector of terms from each column into one vector of columns for each term.
template <int Size>
void transpose(const std::byte* source, ptrdiff_t columnStep, std::byte* target) {
  const auto storePair = [](std::byte* at, Words first, Words second) {
    storeWords(at, __builtin_shufflevector(first, second, 0, 1, 4, 5));
    storeWords(at + panelBytes, __builtin_shufflevector(first, second, 2, 3, 6, 7));
  };
  const Words a = loadWords(source);
  const Words b = loadWords(source + columnStep);
  if constexpr (Size == 8) {
    storePair(target, a, b);
  } else {
    const Words c = loadWords(source + (2 * columnStep));
    const Words d = loadWords(source + (3 * columnStep));
    storePair(target, __builtin_shufflevector(a, b, 0, 4, 1, 5),
              __builtin_shufflevector(c, d, 0, 4, 1, 5));
    storePair(target + (2 * panelBytes), __builtin_shufflevector(a, b, 2, 6, 3, 7),
              __builtin_shufflevector(c, d, 2, 6, 3, 7));
  }
}

template <int Size>
void packPanel(const Packing packing, std::byte* panel) {
  constexpr int lanes = vectorBytes / Size;
  const ptrdiff_t step = packing.columnStep;
  int term = 0;
  if (packing.hasAdjacentTerms && packing.columnCount * Size == panelBytes) {
    for (; term + lanes <= packing.termCount; term += lanes) {
      for (int vector = 0; vector < tileVectors; ++vector) {
        transpose<Size>(packing.source + packing.offsets[term] + (vector * lanes * step), step,
                        panel + (term * panelBytes) + (vector * vectorBytes));
      }
    }
  }
  for (; term < packing.termCount; ++term) {
    const std::byte* source = packing.source + packing.offsets[term];
    std::byte* target = panel + (term * panelBytes);
    for (int vector = 0; vector < tileVectors; ++vector)
      storeWords(target + (vector * vectorBytes), Words{});
    for (int column = 0; column < packing.columnCount; ++column) {
      std::memcpy(target + (column * Size), source + (column * step), Size);
    }
  }
}

// Reads a few rows at a time from end to end, which the processor can prefetch.
void copyPanels(const Packing packing, int panelCount, std::byte* panels) {
  constexpr int rowsAtOnce = 8;
  for (int first = 0; first < packing.termCount; first += rowsAtOnce) {
    const int last = std::min(first + rowsAtOnce, packing.termCount);
    for (int panel = 0; panel < panelCount; ++panel) {
      const std::byte* source = packing.source + (panel * panelBytes);
      std::byte* target = panels + ((panel * packing.termCount + first) * panelBytes);
      for (int term = first; term < last; ++term, target += panelBytes) {
        const std::byte* row = source + packing.offsets[term];
        for (int at = 0; at < panelBytes; at += vectorBytes)
          storeWords(target + at, loadWords(row + at));
      }
    }
  }
}

}  // namespace

void packPanels(const Packing& packing, int elementBytes, std::byte* panels) {
  const int width = panelBytes / elementBytes;
  int panel = 0;
  if (packing.columnStep == elementBytes) {
    panel = packing.columnCount / width;
    copyPanels(packing, panel, panels);
  }
  for (; panel * width < packing.columnCount; ++panel) {
    Packing part = packing;
    part.source += ptrdiff_t{packing.columnStep} * panel * width;
    part.columnCount = std::min(width, packing.columnCount - (panel * width));
    (elementBytes == 8 ? packPanel<8>
                       : packPanel<4>)(part, panels + (panel * packing.termCount * panelBytes));
  }
}

}  // namespace treejit::wasm
