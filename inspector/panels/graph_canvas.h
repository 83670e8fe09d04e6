// A program's nodes and edges, with pan and zoom. The nodes of one step share a colour.
#pragma once

#include <memory>
#include <vector>

#include "model/graph_layout.h"
#include "ui/widgets.h"

namespace treejit::inspector {

class GraphCanvas {
 public:
  explicit GraphCanvas(std::shared_ptr<const capture::Program> program);

  // `selected` is a node, which clicks and arrow keys change.
  void draw(ui::Rect area, int& selected);
  void fit() { wantsFit_ = true; }

 private:
  void placeCamera(ui::Rect area, float smallestZoom);
  void navigate(ui::Rect area, const ui::Pointer& pointer);
  void followKeys(ui::Rect area, int& selected);
  void drawEdge(const GraphLayout::Edge& edge, ui::Rect area, int selected) const;
  void drawNode(int id, int selected, bool isHovered) const;
  [[nodiscard]] ImVec2 onScreen(GraphLayout::Point point) const;
  [[nodiscard]] ui::Rect boxOnScreen(int id) const;

  std::shared_ptr<const capture::Program> program_;
  GraphLayout layout_;
  std::vector<bool> isOutput_;
  // Where the layout's origin lies, from the corner of the canvas.
  ImVec2 offset_;
  ImVec2 corner_;
  // Zero until the first frame.
  float zoom_ = 0;
  bool wantsFit_ = false;
};

}  // namespace treejit::inspector
