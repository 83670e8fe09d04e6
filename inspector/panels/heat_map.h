// One matrix of a tensor as coloured cells, with pan and zoom. Where elements outnumber cells, a
// cell shows the most extreme of its block.
#pragma once

#include <array>
#include <vector>

#include "model/elements.h"
#include "ui/widgets.h"

namespace treejit::inspector {

// The colour of a value of a tensor with these statistics.
ui::Color heatColor(double value, const Statistics& statistics);

class HeatMap {
 public:
  // `slice` counts the matrices that the last two axes make. The tensor is not empty.
  void draw(ui::Rect area, const Elements& elements, const Statistics& statistics, int64_t slice);
  void zoomLike(const HeatMap& other) {
    scale_ = other.scale_;
    corner_ = other.corner_;
  }

 private:
  void navigate(ui::Rect map, std::array<int64_t, 2> extent, const ui::Pointer& pointer);
  void drawCells(ui::Rect map, const Elements& elements, const Statistics& statistics) const;
  void describeCell(ui::Rect map, const Elements& elements) const;
  [[nodiscard]] ui::Rect cellArea(ui::Rect map, int64_t row, int64_t column) const;

  // The share of the longer axis that is in view, and the element at the top left.
  double scale_ = 1;
  std::array<double, 2> corner_{};
  BlockGrid grid_;
  std::vector<Extreme> cells_;
};

}  // namespace treejit::inspector
