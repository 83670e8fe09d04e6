#include "model/graph_layout.h"

#include <algorithm>
#include <limits>

namespace treejit::inspector {
namespace {

using Node = capture::Program::Node;

// Lanes for every edge would take quadratic room in a gradient's graph, where the last nodes use
// the first ones.
constexpr int longestLane = 12;
constexpr float gap = 16;
constexpr int orderSweeps = 5;
constexpr int positionSweeps = 9;

// A node, or the place where an edge passes through a layer.
struct Slot {
  int layer = 0;
  float width = 0;
  float x = 0;
  std::vector<int> above;
  std::vector<int> below;
};

// As early as its operands allow; but a node that would only wait, such as a weight and its
// broadcast, sits just above its first user.
std::vector<int> assignLayers(std::span<const Node> nodes) {
  std::vector<int> layers(nodes.size(), 0);
  for (size_t id = 0; id < nodes.size(); ++id) {
    for (const int operand : nodes[id].operands) {
      layers[id] = std::max(layers[id], layers[operand] + 1);
    }
  }
  std::vector<int> latest(nodes.size(), std::numeric_limits<int>::max());
  for (size_t id = nodes.size(); id-- > 0;) {
    const bool isUsed = latest[id] != std::numeric_limits<int>::max();
    if (isUsed && nodes[id].operands.size() <= 1) layers[id] = latest[id];
    for (const int operand : nodes[id].operands) {
      latest[operand] = std::min(latest[operand], layers[id] - 1);
    }
  }
  return layers;
}

class Arrangement {
 public:
  int add(int layer, float width) {
    const auto slot = static_cast<int>(slots_.size());
    slots_.push_back({.layer = layer, .width = width});
    if (static_cast<size_t>(layer) >= layers_.size()) layers_.resize(layer + 1);
    layers_[layer].push_back(slot);
    return slot;
  }

  // Gives the slots that the edge passes through.
  std::vector<int> connect(int from, int to) {
    std::vector<int> lane;
    for (int layer = slots_[from].layer + 1; layer < slots_[to].layer; ++layer) {
      lane.push_back(add(layer, 0));
      link(from, lane.back());
      from = lane.back();
    }
    link(from, to);
    return lane;
  }

  // Sweeps down and up. The early sweeps also reorder layers, to undo crossings.
  void settle() {
    for (int sweep = 0; sweep < positionSweeps; ++sweep) {
      const bool goesDown = sweep % 2 == 0;
      for (size_t step = 0; step < layers_.size(); ++step) {
        std::vector<int>& layer = layers_[goesDown ? step : layers_.size() - 1 - step];
        for (const int slot : layer) moveToNeighbors(slots_[slot], goesDown);
        if (sweep < orderSweeps) {
          std::ranges::stable_sort(layer, {}, [&](int slot) { return slots_[slot].x; });
        }
        separate(layer);
      }
    }
    float leftmost = std::numeric_limits<float>::max();
    for (const Slot& slot : slots_) leftmost = std::min(leftmost, slot.x - (slot.width / 2));
    for (Slot& slot : slots_) slot.x -= leftmost;
  }

  [[nodiscard]] GraphLayout::Point at(int slot, float offsetY = 0) const {
    const float top = static_cast<float>(slots_[slot].layer) * GraphLayout::layerDistance;
    return {slots_[slot].x, top + (GraphLayout::nodeHeight / 2) + offsetY};
  }

 private:
  void link(int upper, int lower) {
    slots_[upper].below.push_back(lower);
    slots_[lower].above.push_back(upper);
  }

  void moveToNeighbors(Slot& slot, bool prefersAbove) const {
    const bool usesAbove = prefersAbove ? !slot.above.empty() : slot.below.empty();
    const std::vector<int>& neighbors = usesAbove ? slot.above : slot.below;
    if (neighbors.empty()) return;
    double sum = 0;
    for (const int neighbor : neighbors) sum += slots_[neighbor].x;
    slot.x = static_cast<float>(sum / static_cast<double>(neighbors.size()));
  }

  // The least movement that keeps the order and the gaps: neighbours that collide are pooled into
  // a block, which moves as one.
  void separate(const std::vector<int>& layer) {
    struct Block {
      size_t first;
      double sum;
      double count;
      [[nodiscard]] double shift() const { return sum / count; }
    };
    std::vector<Block> blocks;
    std::vector<double> packed;
    for (double edge = 0; const int id : layer) {
      const Slot& slot = slots_[id];
      Block block{packed.size(), slot.x - (edge + (slot.width / 2)), 1};
      packed.push_back(edge + (slot.width / 2));
      edge += slot.width + gap;
      for (; !blocks.empty() && blocks.back().shift() > block.shift(); blocks.pop_back()) {
        block = {blocks.back().first, blocks.back().sum + block.sum,
                 blocks.back().count + block.count};
      }
      blocks.push_back(block);
    }
    for (size_t index = layer.size(); index-- > 0;) {
      if (index < blocks.back().first) blocks.pop_back();
      slots_[layer[index]].x = static_cast<float>(packed[index] + blocks.back().shift());
    }
  }

  std::vector<Slot> slots_;
  std::vector<std::vector<int>> layers_;
};

}  // namespace

GraphLayout layOut(std::span<const Node> nodes, std::span<const float> widths) {
  constexpr float half = GraphLayout::nodeHeight / 2;
  const auto count = static_cast<int>(nodes.size());
  const std::vector<int> layers = assignLayers(nodes);
  Arrangement arrangement;
  for (int id = 0; id < count; ++id) arrangement.add(layers[id], widths[id]);

  GraphLayout layout;
  std::vector<std::vector<int>> lanes;
  for (int id = 0; id < count; ++id) {
    for (const int operand : nodes[id].operands) {
      const bool isLong = layers[id] - layers[operand] > longestLane;
      layout.edges.push_back({.from = operand, .to = id, .isLong = isLong});
      lanes.push_back(isLong ? std::vector<int>() : arrangement.connect(operand, id));
    }
  }
  arrangement.settle();

  for (int id = 0; id < count; ++id) {
    layout.boxes.push_back({arrangement.at(id), widths[id]});
    layout.size.x = std::max(layout.size.x, arrangement.at(id).x + (widths[id] / 2));
    layout.size.y = std::max(layout.size.y, arrangement.at(id, half).y);
  }
  for (size_t index = 0; index < layout.edges.size(); ++index) {
    GraphLayout::Edge& edge = layout.edges[index];
    edge.route.push_back(arrangement.at(edge.from, half));
    for (const int slot : lanes[index]) {
      edge.route.push_back(arrangement.at(slot, -half));
      edge.route.push_back(arrangement.at(slot, half));
      layout.size.x = std::max(layout.size.x, edge.route.back().x);
    }
    edge.route.push_back(arrangement.at(edge.to, -half));
  }
  return layout;
}

}  // namespace treejit::inspector
