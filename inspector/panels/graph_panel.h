// A trace's graph, beside the kernel that computes the selected node. The regions of its loops
// and branches open in its place.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "model/history.h"
#include "panels/graph_canvas.h"

namespace treejit::inspector {

class GraphPanel {
 public:
  void draw(ui::Rect area, History& history);

 private:
  // A call whose region is shown.
  struct Entered {
    std::shared_ptr<const capture::Program> graph;
    int node;
    int region;
  };

  void showGraph(std::shared_ptr<const capture::Program> graph, int node);
  void drawTrail(ui::Rect& area);
  void drawKernel(ui::Rect area, const capture::Program& program);
  void offerRegions(ui::Rect& row);

  // The trace's program, and the way from it to the graph on the canvas.
  std::shared_ptr<const capture::Program> program_;
  std::vector<Entered> trail_;
  std::shared_ptr<const capture::Program> graph_;
  std::optional<GraphCanvas> canvas_;
  int node_ = -1;
  int listing_ = 0;
  float canvasShare_ = 0.54F;
};

}  // namespace treejit::inspector
