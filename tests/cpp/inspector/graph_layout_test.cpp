#include "model/graph_layout.h"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <cmath>
#include <random>

namespace treejit::inspector {
namespace {

using Node = capture::Program::Node;

bool collide(const GraphLayout::Box& one, const GraphLayout::Box& other) {
  return std::abs(one.center.y - other.center.y) < GraphLayout::nodeHeight &&
         std::abs(one.center.x - other.center.x) < (one.width + other.width) / 2;
}

}  // namespace

TEST_CASE("random graphs are laid out downwards, with no box on a box or on a lane") {
  std::mt19937 random(GENERATE(1, 2, 3, 4));
  std::vector<Node> nodes(120);
  std::vector<float> widths;
  size_t edgeCount = 0;
  for (unsigned id = 0; id < nodes.size(); ++id) {
    widths.push_back(static_cast<float>(60 + (random() % 150)));
    for (auto left = id == 0 ? 0 : random() % 4; left > 0; --left, ++edgeCount) {
      const unsigned reach = random() % 8 == 0 ? id : std::min(id, 8U);
      nodes[id].operands.push_back(static_cast<int>(id - 1 - (random() % reach)));
    }
  }
  const GraphLayout layout = layOut(nodes, widths);
  REQUIRE(layout.edges.size() == edgeCount);
  int faults = 0;
  for (const GraphLayout::Box& box : layout.boxes) {
    CHECK(box.center.x - (box.width / 2) >= -0.01F);
    CHECK(box.center.x + (box.width / 2) <= layout.size.x + 0.01F);
    for (const GraphLayout::Box& other : layout.boxes)
      faults += &box != &other && collide(box, other) ? 1 : 0;
  }
  for (const GraphLayout::Edge& edge : layout.edges) {
    CHECK(layout.boxes[edge.from].center.y < layout.boxes[edge.to].center.y);
    for (size_t index = 1; index + 1 < edge.route.size(); ++index) {
      for (const GraphLayout::Box& box : layout.boxes)
        faults += collide({edge.route[index], 0}, box) ? 1 : 0;
    }
  }
  CHECK(faults == 0);
}

TEST_CASE("a chain is straight, and a late input sits just above its user") {
  const std::vector<Node> chain{{}, {.operands = {0}}, {.operands = {1}}};
  const GraphLayout straight = layOut(chain, std::vector<float>{100, 60, 80});
  CHECK(straight.boxes[0].center.x == straight.boxes[2].center.x);

  const std::vector<Node> nodes{{}, {}, {.operands = {0}}, {.operands = {2}}, {.operands = {3, 1}}};
  const GraphLayout layout = layOut(nodes, std::vector<float>(5, 80));
  CHECK(layout.boxes[1].center.y == layout.boxes[3].center.y);
  CHECK(layOut({}, {}).boxes.empty());
}

TEST_CASE("the routes of a gradient's long edges take linear room") {
  constexpr int half = 500;
  std::vector<Node> nodes(2 * half);
  for (int id = 1; id < 2 * half; ++id) {
    nodes[id].operands = {id - 1};
    if (id >= half) nodes[id].operands.push_back((2 * half) - 1 - id);
  }
  size_t points = 0;
  for (const auto& edge : layOut(nodes, std::vector<float>(nodes.size(), 80)).edges)
    points += edge.route.size();
  CHECK(points < 4 * nodes.size());
}

}  // namespace treejit::inspector
