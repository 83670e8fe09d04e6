// A trace's graph, beside the kernel that computes the selected node.
#pragma once

#include <optional>

#include "model/history.h"
#include "panels/graph_canvas.h"

namespace treejit::inspector {

class GraphPanel {
 public:
  void draw(ui::Rect area, History& history);

 private:
  void drawKernel(ui::Rect area, const capture::Program& program);

  std::optional<GraphCanvas> canvas_;
  int node_ = -1;
  int listing_ = 0;
  float canvasShare_ = 0.54F;
};

}  // namespace treejit::inspector
