#include "native/tree.h"

#include <array>
#include <charconv>
#include <cmath>
#include <unordered_set>

#include "base/error.h"
#include "formats/json.h"
#include "native/traced.h"
#include "nest/compare.h"
#include "nest/path.h"

namespace treejit::native {
namespace {

// As JavaScript does, so that it equals the static leaf of a function that was saved there.
std::string spellNumber(double number) {
  if (std::isnan(number)) return "NaN";
  if (std::isinf(number)) return number < 0 ? "-Infinity" : "Infinity";
  const bool isPlain = number == 0 || (std::abs(number) >= 1e-6 && std::abs(number) < 1e21);
  std::array<char, 64> digits{};
  std::to_chars(digits.data(), digits.data() + digits.size(), number,
                isPlain ? std::chars_format::fixed : std::chars_format::scientific);
  std::string text = digits.data();
  if (const size_t padded = text.find("e-0"); padded != std::string::npos)
    text.erase(padded + 2, 1);
  return text;
}

Tree container(NodeKind kind, const std::vector<std::pair<Key, const Tree*>>& children) {
  StructureBuilder builder;
  builder.open(kind);
  std::vector<TreeLeaf> leaves;
  for (const auto& [key, child] : children) {
    builder.key(key).append(child->structure());
    leaves.insert(leaves.end(), child->leaves().begin(), child->leaves().end());
  }
  return {builder.close().finish(), std::move(leaves)};
}

TreeLeaf onlyLeaf(const Tree& tree) {
  if (!tree.structure().isLeaf(0))
    fail(ErrorKind::Structure, "map: the function must give a leaf.");
  return tree.leaves()[0];
}

}  // namespace

Tree::Tree(double number) : Tree(TreeLeaf(Static{spellNumber(number)})) {}

Tree::Tree(const std::string& text) : Tree(TreeLeaf(Static{quotedText(text)})) {}

Tree::Tree(Structure structure, std::vector<TreeLeaf> leaves)
    : structure_(std::move(structure)), leaves_(std::move(leaves)) {
  if (std::ssize(leaves_) == structure_.leafCount()) return;
  fail(ErrorKind::Structure, "the structure has room for ", structure_.leafCount(),
       " leaves, but got ", leaves_.size(), ".");
}

Tree::Tree(const Signature& signature) : structure_(signature.structure) {
  for (const Leaf& leaf : signature.leaves) {
    leaves_.push_back(leaf.isInput() ? TreeLeaf(leaf.spec) : TreeLeaf(Static{leaf.text}));
  }
}

Tree Tree::list(const std::vector<Tree>& items) {
  std::vector<std::pair<Key, const Tree*>> children;
  children.reserve(items.size());
  for (const Tree& item : items) {
    children.emplace_back(Key::at(static_cast<int32_t>(children.size())), &item);
  }
  return container(NodeKind::Array, children);
}

Tree Tree::object(const std::vector<std::pair<std::string, Tree>>& entries) {
  std::vector<std::pair<Key, const Tree*>> children;
  std::unordered_set<std::string_view> keys;
  for (const auto& [key, item] : entries) {
    if (!keys.insert(key).second) {
      fail(ErrorKind::Structure, "the key ", quotedText(key), " is given twice. Rename one.");
    }
    children.emplace_back(Key::named(key), &item);
  }
  return container(NodeKind::Object, children);
}

Tree Tree::subtree(NodeId node) const {
  const auto first = leaves_.begin() + structure_.firstLeaf(node);
  return {structure_.subtree(node), {first, first + structure_.leafCount(node)}};
}

Tree Tree::child(Key key) const {
  if (const std::optional<NodeId> node = structure_.child(0, key)) return subtree(*node);
  fail(ErrorKind::Structure, "there is no ", stepText(NodeKind::Object, key), " in ",
       describeNode(structure_, 0), ".");
}

std::vector<Tree> Tree::children() const {
  std::vector<Tree> all;
  for (const NodeId node : structure_.children(0)) all.push_back(subtree(node));
  return all;
}

template <class Kind>
const Kind* Tree::leafOfKind() const {
  return structure_.isLeaf(0) ? std::get_if<Kind>(leaves_.data()) : nullptr;
}

void Tree::refuse(std::string_view expected) const {
  fail(ErrorKind::Value, "expected ", expected, ", but got ",
       leafOfKind<Value>() != nullptr ? "a traced value, which has no elements yet"
       : structure_.isLeaf(0)         ? signature().leaves[0].describe()
                                      : describeNode(structure_, 0),
       ".");
}

Tensor Tree::tensor() const {
  if (const auto* leaf = leafOfKind<Tensor>()) return *leaf;
  refuse("a tensor");
}

Value Tree::value() const {
  if (const auto* leaf = leafOfKind<Value>()) return *leaf;
  return traced(tensor());
}

Spec Tree::spec() const {
  if (!structure_.isLeaf(0) || leafOfKind<Static>() != nullptr) refuse("a spec or a tensor");
  return signature().leaves[0].spec;
}

double Tree::number() const {
  const auto* leaf = leafOfKind<Static>();
  double number = 0;
  if (leaf == nullptr ||
      std::from_chars(leaf->text.data(), leaf->text.data() + leaf->text.size(), number).ec !=
          std::errc()) {
    refuse("a number");
  }
  return number;
}

bool Tree::flag() const {
  const auto* leaf = leafOfKind<Static>();
  if (leaf == nullptr || (leaf->text != "true" && leaf->text != "false")) refuse("a boolean");
  return leaf->text == "true";
}

std::string Tree::text() const {
  const auto* leaf = leafOfKind<Static>();
  if (leaf == nullptr || !leaf->text.starts_with('"')) refuse("a string");
  return readJson(leaf->text).leaves[0].text;
}

Signature Tree::signature() const {
  Signature described{.structure = structure_};
  for (const TreeLeaf& leaf : leaves_) {
    Leaf& next = described.leaves.emplace_back(Leaf{.kind = Leaf::Kind::Tensor});
    if (const auto* fixed = std::get_if<Static>(&leaf)) next = {.text = fixed->text};
    if (const auto* tensor = std::get_if<Tensor>(&leaf)) next.spec = Spec::of(tensor->type());
    if (const auto* value = std::get_if<Value>(&leaf)) next.spec = Spec::of(value->type());
    if (const auto* spec = std::get_if<Spec>(&leaf)) next.spec = *spec;
  }
  return described;
}

Tree map(const std::function<Tree(const Tree&)>& change, const Tree& tree) {
  std::vector<TreeLeaf> leaves = tree.leaves();
  for (TreeLeaf& leaf : leaves) {
    if (!std::holds_alternative<Static>(leaf)) leaf = onlyLeaf(change(Tree(leaf)));
  }
  return {tree.structure(), std::move(leaves)};
}

Tree map(const std::function<Tree(const Tree&, const Tree&)>& change, const Tree& tree,
         const Tree& other) {
  const Comparison comparison(tree.structure(), other.structure());
  comparison.require("tree", "map takes trees of one structure.");
  std::vector<TreeLeaf> leaves = tree.leaves();
  for (const NodePair pair : comparison.leaves()) {
    TreeLeaf& leaf = leaves[tree.structure().firstLeaf(pair.expected)];
    if (std::holds_alternative<Static>(leaf)) continue;
    leaf = onlyLeaf(
        change(Tree(leaf), Tree(other.leaves()[other.structure().firstLeaf(pair.actual)])));
  }
  return {tree.structure(), std::move(leaves)};
}

Spec spec(std::initializer_list<SpecSize> shape, DType dtype) {
  for (const AxisSpec& axis : shape) {
    if (axis.size.value_or(0).constant() >= 0) continue;
    fail(ErrorKind::Shape, "spec: a size cannot be negative. Write {} for any size.");
  }
  return {dtype, std::vector<AxisSpec>(shape.begin(), shape.end())};
}

void assertCompatible(const Tree& specs, const Tree& values) {
  OpenTrace* open = OpenTrace::current();
  requireFit(specs.signature(), values.signature(),
             SpecChecker(SpecChecker::Demand::Compatible,
                         open != nullptr ? &open->graph().symbols() : nullptr),
             "values", "Correct the values, or leave sizes that vary open.");
}

}  // namespace treejit::native
