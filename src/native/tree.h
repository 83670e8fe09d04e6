// A nested value: lists and objects around tensors, traced values, specs and static leaves.
#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "function/signature.h"
#include "graph/graph.h"
#include "native/tensor.h"

namespace treejit::native {

// A number, boolean, string or null, as JavaScript spells it.
struct Static {
  std::string text;
};

using TreeLeaf = std::variant<Static, Tensor, Value, Spec>;

class Tree {
 public:
  // NOLINTBEGIN(google-explicit-constructor): any leaf is a tree.
  Tree() : Tree(TreeLeaf(Static{"null"})) {}
  Tree(Tensor tensor) : Tree(TreeLeaf(std::move(tensor))) {}
  Tree(const Value& value) : Tree(TreeLeaf(value)) {}
  Tree(Spec spec) : Tree(TreeLeaf(std::move(spec))) {}
  Tree(double number);
  template <std::integral Integer>
  Tree(Integer number) : Tree(TreeLeaf(Static{std::to_string(number)})) {}
  Tree(bool flag) : Tree(TreeLeaf(Static{flag ? "true" : "false"})) {}
  Tree(const std::string& text);
  Tree(const char* text) : Tree(std::string(text)) {}
  // NOLINTEND(google-explicit-constructor)
  explicit Tree(TreeLeaf leaf) : leaves_{std::move(leaf)} {}
  Tree(Structure structure, std::vector<TreeLeaf> leaves);
  // With a spec for each tensor.
  explicit Tree(const Signature& signature);

  static Tree list(const std::vector<Tree>& items);
  static Tree object(const std::vector<std::pair<std::string, Tree>>& entries);

  [[nodiscard]] const Structure& structure() const { return structure_; }
  // Depth first, with keys in the order in which they were given.
  [[nodiscard]] const std::vector<TreeLeaf>& leaves() const { return leaves_; }
  [[nodiscard]] int32_t size() const { return structure_.arity(0); }
  // These copy the child's structure.
  Tree operator[](int32_t index) const { return child(Key::at(index)); }
  Tree operator[](std::string_view key) const { return child(Key::named(key)); }
  [[nodiscard]] std::vector<Tree> children() const;

  // Each throws unless the tree is one such leaf. In a trace, `value` also captures a tensor.
  [[nodiscard]] Tensor tensor() const;
  [[nodiscard]] Value value() const;
  [[nodiscard]] Spec spec() const;
  [[nodiscard]] double number() const;
  [[nodiscard]] bool flag() const;
  [[nodiscard]] std::string text() const;

  [[nodiscard]] Signature signature() const;

 private:
  [[nodiscard]] Tree child(Key key) const;
  [[nodiscard]] Tree subtree(NodeId node) const;
  template <class Kind>
  [[nodiscard]] const Kind* leafOfKind() const;
  [[noreturn]] void refuse(std::string_view expected) const;

  Structure structure_;
  std::vector<TreeLeaf> leaves_;
};

// Each gives a tree of the first one's structure and static leaves, with `change` applied to the
// other leaves. Two trees pair by key.
Tree map(const std::function<Tree(const Tree&)>& change, const Tree& tree);
Tree map(const std::function<Tree(const Tree&, const Tree&)>& change, const Tree& tree,
         const Tree& other);

// One size of a spec: a number, a name that is equal wherever it appears, or {} for any.
struct SpecSize : AxisSpec {
  // NOLINTBEGIN(google-explicit-constructor): a shape is written {"batch", 4}.
  SpecSize() = default;
  SpecSize(std::integral auto exact) : AxisSpec{.size = Dim(static_cast<int64_t>(exact))} {}
  SpecSize(const char* given) : AxisSpec{.name = given} {}
  // NOLINTEND(google-explicit-constructor)
};

Spec spec(std::initializer_list<SpecSize> shape, DType dtype = DType::Float32);
// Throws an error that lists every mismatch by its path.
void assertCompatible(const Tree& specs, const Tree& values);

}  // namespace treejit::native
