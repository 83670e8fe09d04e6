#include "nest/structure.h"

#include <functional>
#include <utility>

#include "base/error.h"
#include "base/hash.h"

namespace treejit {

std::string_view Structure::text(int32_t position) const {
  return texts_[static_cast<size_t>(position)];
}

Key Structure::key(NodeId node) const {
  const Node& stored = at(node);
  if (stored.keyKind == KeyKind::Index) return Key::at(stored.key);
  return {.kind = stored.keyKind, .text = text(stored.key)};
}

std::vector<NodeId> Structure::children(NodeId node) const {
  std::vector<NodeId> found;
  found.reserve(static_cast<size_t>(arity(node)));
  for (NodeId next = node + 1; next < end(node); next = end(next)) found.push_back(next);
  return found;
}

std::optional<NodeId> Structure::child(NodeId node, Key key) const {
  for (NodeId next = node + 1; next < end(node); next = end(next)) {
    if (this->key(next) == key) return next;
  }
  return std::nullopt;
}

std::string_view Structure::className(NodeId node) const {
  return kind(node) == NodeKind::Class ? text(at(node).className) : "";
}

std::string_view Structure::staticData(NodeId node) const {
  return kind(node) == NodeKind::Class ? text(at(node).className + 1) : "";
}

int32_t Structure::leafCount(NodeId node) const {
  const NodeId next = end(node);
  const int32_t stop = next == nodeCount() ? static_cast<int32_t>(leaves_.size()) : firstLeaf(next);
  return stop - firstLeaf(node);
}

Structure Structure::subtree(NodeId node) const {
  return StructureBuilder().append(*this, node).finish();
}

size_t Structure::hash() const {
  Hasher hasher;
  for (const Node& node : nodes_) hasher.add(node.kind).add(node.arity).add(node.key);
  for (const std::string& text : texts_) hasher.add(std::hash<std::string>()(text));
  return hasher.value();
}

StructureBuilder::StructureBuilder() {
  structure_.nodes_.clear();
  structure_.leaves_.clear();
}

StructureBuilder& StructureBuilder::key(Key key) {
  nextKey_ = key;
  return *this;
}

int32_t StructureBuilder::store(std::string_view text) {
  structure_.texts_.emplace_back(text);
  return static_cast<int32_t>(structure_.texts_.size() - 1);
}

NodeId StructureBuilder::add(NodeKind kind) {
  const NodeId id = structure_.nodeCount();
  ensure(id == 0 || !open_.empty(), "a structure has one root");
  if (id == maxStructureNodes) {
    fail(ErrorKind::Limit, "a structure may have ", maxStructureNodes,
         " nodes at most. Keep bulk numbers in tensors.");
  }
  Structure::Node node{
      .kind = kind, .end = id + 1, .firstLeaf = static_cast<int32_t>(structure_.leaves_.size())};
  if (!open_.empty()) {
    node.parent = open_.back();
    const int32_t position = structure_.nodes_[static_cast<size_t>(node.parent)].arity++;
    const Key key = nextKey_.value_or(Key::at(position));
    node.keyKind = key.kind;
    node.key = key.kind == KeyKind::Index ? key.index : store(key.text);
  }
  nextKey_.reset();
  structure_.nodes_.push_back(node);
  return id;
}

StructureBuilder& StructureBuilder::leaf() {
  structure_.leaves_.push_back(add(NodeKind::Leaf));
  return *this;
}

StructureBuilder& StructureBuilder::open(NodeKind kind) {
  ensure(kind != NodeKind::Leaf, "only containers are opened");
  if (open_.size() == maxStructureDepth) {
    fail(ErrorKind::Limit, "containers may nest ", maxStructureDepth,
         " deep at most. Use an array in place of a long chain.");
  }
  open_.push_back(add(kind));
  return *this;
}

StructureBuilder& StructureBuilder::openClass(std::string_view name, std::string_view staticData) {
  open(NodeKind::Class);
  structure_.nodes_.back().className = store(name);
  store(staticData);
  return *this;
}

StructureBuilder& StructureBuilder::close() {
  ensure(!open_.empty(), "a container is open");
  structure_.nodes_[static_cast<size_t>(open_.back())].end = structure_.nodeCount();
  open_.pop_back();
  return *this;
}

StructureBuilder& StructureBuilder::append(const Structure& source, NodeId node) {
  std::vector<NodeId> ends;
  for (NodeId next = node; next < source.end(node); ++next) {
    if (next != node) key(source.key(next));
    if (source.isLeaf(next)) {
      leaf();
    } else if (source.kind(next) == NodeKind::Class) {
      openClass(source.className(next), source.staticData(next));
    } else {
      open(source.kind(next));
    }
    if (!source.isLeaf(next)) ends.push_back(source.end(next));
    for (; !ends.empty() && ends.back() == next + 1; ends.pop_back()) close();
  }
  return *this;
}

Structure StructureBuilder::finish() {
  ensure(open_.empty() && structure_.nodeCount() > 0, "a structure is complete");
  return std::move(structure_);
}

}  // namespace treejit
