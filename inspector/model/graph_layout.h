// Places a graph in layers from top to bottom, in about linear time.
#pragma once

#include <span>
#include <vector>

#include "formats/activity.h"

namespace treejit::inspector {

struct GraphLayout {
  static constexpr float nodeHeight = 42;
  static constexpr float layerDistance = 70;

  struct Point {
    float x = 0;
    float y = 0;
  };
  // Boxes do not overlap, and each lies below those of its operands.
  struct Box {
    Point center;
    float width = 0;
  };
  struct Edge {
    int from = 0;
    int to = 0;
    // From the bottom of one box to the top of the other, through a gap in each layer between.
    std::vector<Point> route;
    // It spans too many layers to be given a lane, and so may cross boxes.
    bool isLong = false;
  };

  std::vector<Box> boxes;
  std::vector<Edge> edges;
  // Everything lies between the origin and this.
  Point size;
};

GraphLayout layOut(std::span<const capture::Program::Node> nodes, std::span<const float> widths);

}  // namespace treejit::inspector
