// The containers of a nested value, without its leaves: a flat array of nodes in depth-first order.
//
// Children stay in the order in which they were added, which may be sorted or insertion order, and
// leaves are numbered in that order. nest/compare.h pairs children by key. Nothing here recurses.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace treejit {

// Both limits are repeated in web/nest/limits.ts. A subtree counts each time that it is used.
constexpr int maxStructureDepth = 1000;
constexpr int maxStructureNodes = 1 << 24;

// The numbering is shared with JavaScript and with stored files: append only.
enum class NodeKind : uint8_t { Leaf, Array, Object, NullPrototypeObject, Map, Class };

enum class KeyKind : uint8_t {
  Index,
  String,
  Literal,  // A Map key that is no string, as JavaScript spells it: 1, 2n, null, <Particle #3>.
};

// How a child is reached from its parent. Text is UTF-8, in which lone surrogates may appear.
struct Key {
  KeyKind kind = KeyKind::Index;
  int32_t index = 0;
  std::string_view text;

  static Key at(int32_t index) { return {.kind = KeyKind::Index, .index = index, .text = {}}; }
  static Key named(std::string_view name) { return {.kind = KeyKind::String, .text = name}; }
  static Key literal(std::string_view text) { return {.kind = KeyKind::Literal, .text = text}; }

  bool operator==(const Key&) const = default;
};

// A position in a structure's array. The root is 0, and the subtree of `node` is [node, end(node)).
using NodeId = int32_t;
constexpr NodeId noNode = -1;

class Structure {
 public:
  // A single leaf.
  Structure() = default;

  [[nodiscard]] int32_t nodeCount() const { return static_cast<int32_t>(nodes_.size()); }
  [[nodiscard]] NodeKind kind(NodeId node) const { return at(node).kind; }
  [[nodiscard]] bool isLeaf(NodeId node) const { return kind(node) == NodeKind::Leaf; }
  [[nodiscard]] int32_t arity(NodeId node) const { return at(node).arity; }
  [[nodiscard]] NodeId parent(NodeId node) const { return at(node).parent; }
  [[nodiscard]] NodeId end(NodeId node) const { return at(node).end; }
  [[nodiscard]] Key key(NodeId node) const;
  [[nodiscard]] std::vector<NodeId> children(NodeId node) const;
  [[nodiscard]] std::optional<NodeId> child(NodeId node, Key key) const;

  // Of a Class node: its registered name, and the canonical spelling of its static data.
  [[nodiscard]] std::string_view className(NodeId node) const;
  [[nodiscard]] std::string_view staticData(NodeId node) const;

  // A subtree's leaves are [firstLeaf, firstLeaf + leafCount); a leaf's own number is `firstLeaf`.
  [[nodiscard]] int32_t firstLeaf(NodeId node) const { return at(node).firstLeaf; }
  [[nodiscard]] int32_t leafCount(NodeId node = 0) const;
  [[nodiscard]] NodeId leafNode(int32_t leaf) const { return leaves_[static_cast<size_t>(leaf)]; }

  [[nodiscard]] Structure subtree(NodeId node) const;

  // Equal in every respect, key order included.
  bool operator==(const Structure&) const = default;
  [[nodiscard]] size_t hash() const;

 private:
  friend class StructureBuilder;

  struct Node {
    NodeKind kind = NodeKind::Leaf;
    KeyKind keyKind = KeyKind::Index;
    int32_t key = 0;         // An index, or a position in `texts_`.
    int32_t className = -1;  // A position in `texts_`; the static data follows it.
    int32_t arity = 0;
    NodeId parent = noNode;
    NodeId end = 1;
    int32_t firstLeaf = 0;

    bool operator==(const Node&) const = default;
  };

  [[nodiscard]] const Node& at(NodeId node) const { return nodes_[static_cast<size_t>(node)]; }
  [[nodiscard]] std::string_view text(int32_t position) const;

  std::vector<Node> nodes_{Node{}};
  std::vector<NodeId> leaves_{0};
  std::vector<std::string> texts_;
};

// Builds a structure in depth-first order, and enforces the limits. {w: *, b: [*]} is
//   builder.open(NodeKind::Object).key("w").leaf().key("b").open(NodeKind::Array).leaf()
//       .close().close().finish()
// A child that is given no key gets its position. The caller keeps siblings' keys distinct.
class StructureBuilder {
 public:
  StructureBuilder();

  // Names the next node. The text must live until that node is added.
  StructureBuilder& key(Key key);
  StructureBuilder& key(std::string_view name) { return key(Key::named(name)); }

  StructureBuilder& leaf();
  StructureBuilder& open(NodeKind kind);
  StructureBuilder& openClass(std::string_view name, std::string_view staticData);
  StructureBuilder& close();
  // Adds a copy of a subtree as the next node.
  StructureBuilder& append(const Structure& source, NodeId node = 0);

  [[nodiscard]] Structure finish();

 private:
  NodeId add(NodeKind kind);
  int32_t store(std::string_view text);

  Structure structure_;
  std::vector<NodeId> open_;
  std::optional<Key> nextKey_;
};

}  // namespace treejit
