// The nodes that lie on a path from some sources to some outputs of an open graph.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "graph/graph.h"

namespace treejit {

class Dependence {
 public:
  // There is at least one source. With `differentiably`, paths follow only float and complex nodes
  // that have a pullback.
  Dependence(std::span<const Value> outputs, std::span<const Value> sources, bool differentiably);

  // All such nodes, and all the sources, are in this range. It alone is visited, so a transform
  // takes time for its own function, however large the graph around it.
  [[nodiscard]] NodeId begin() const { return begin_; }
  [[nodiscard]] NodeId end() const { return begin_ + static_cast<NodeId>(count()); }
  [[nodiscard]] size_t count() const { return marks_.size(); }
  [[nodiscard]] size_t place(NodeId id) const { return static_cast<size_t>(id - begin_); }

  [[nodiscard]] bool has(NodeId id) const { return is(id, varies | needed); }
  [[nodiscard]] bool isSource(NodeId id) const { return is(id, source); }

 private:
  static constexpr uint8_t source = 1;
  static constexpr uint8_t varies = 2;
  static constexpr uint8_t needed = 4;

  [[nodiscard]] bool is(NodeId id, unsigned marks) const {
    return id >= begin_ && (marks_[place(id)] & marks) == marks;
  }

  NodeId begin_;
  std::vector<uint8_t> marks_;
};

}  // namespace treejit
