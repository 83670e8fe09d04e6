// A tensor's statistics, histogram and heat map, with a slider for each further axis.
#pragma once

#include <vector>

#include "panels/heat_map.h"

namespace treejit::inspector {

class TensorView {
 public:
  explicit TensorView(Elements elements);

  // Takes over the sliders and the zoom of a tensor, if it has the same shape.
  void continueFrom(const TensorView& previous);
  void draw(ui::Rect area);

 private:
  // Gives the matrix that the sliders choose.
  int64_t drawSliders(ui::Rect& area);

  Elements elements_;
  Statistics statistics_;
  // Along every axis but the last two.
  std::vector<int64_t> position_;
  HeatMap map_;
};

}  // namespace treejit::inspector
