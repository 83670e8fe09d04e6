#include "formats/outline.h"

#include <utility>

#include "base/checked.h"
#include "formats/units.h"
#include "nest/path.h"
#include "nest/unicode.h"

namespace treejit {
namespace {

std::string quotedStart(std::string_view text) {
  constexpr int shownCharacters = 120;
  std::string_view rest = text;
  for (int count = 0; count < shownCharacters && !rest.empty(); ++count) takeCodePoint(rest);
  text.remove_suffix(rest.size());
  return quotedText(text) + (rest.empty() ? "" : "…");
}

}  // namespace

Totals& Totals::operator+=(const Totals& other) {
  leaves += other.leaves;
  tensors += other.tensors;
  elements = checkedAdd(elements, other.elements);
  bytes = checkedAdd(bytes, other.bytes);
  return *this;
}

std::string Totals::text() const {
  if (tensors == 0) return countText(leaves, "leaf", "leaves");
  return cat(countText(tensors, "tensor", "tensors"), " · ",
             countText(elements, "element", "elements"), " · ", bytesText(bytes));
}

Outline::Outline(capture::Value value) : value_(std::move(value)), runningTotals_(1) {
  for (const StoredLeaf& leaf : document().leaves) {
    Totals sum = runningTotals_.back();
    if (leaf.kind == LeafKind::Tensor) {
      const StoredTensor& stored = document().tensors[leaf.tensor];
      sum += {1, 1, stored.elementCount(), static_cast<int64_t>(stored.byteCount())};
    } else {
      sum += {.leaves = 1};
    }
    runningTotals_.push_back(sum);
  }
}

Totals Outline::totals(NodeId node) const {
  const int32_t first = structure().firstLeaf(node);
  const Totals& before = runningTotals_[first];
  const Totals& after = runningTotals_[first + structure().leafCount(node)];
  return {after.leaves - before.leaves, after.tensors - before.tensors,
          after.elements - before.elements, after.bytes - before.bytes};
}

const StoredTensor* Outline::tensor(NodeId node) const {
  const StoredLeaf* leaf = document().leafAt(node);
  if (leaf == nullptr || leaf->kind != LeafKind::Tensor) return nullptr;
  return &document().tensors[leaf->tensor];
}

bool Outline::isSpec(NodeId node) const {
  return structure().isLeaf(node) && value_.specs.contains(structure().firstLeaf(node));
}

std::optional<Spec> Outline::spec(NodeId node) const {
  if (isSpec(node)) return value_.specs.at(structure().firstLeaf(node));
  const StoredTensor* stored = tensor(node);
  if (stored == nullptr) return std::nullopt;
  return Spec::of({stored->dtype, Shape(stored->shape.begin(), stored->shape.end())});
}

std::string Outline::label(NodeId node) const {
  if (node == 0) return value_.name;
  const Key key = structure().key(node);
  if (key.kind == KeyKind::Index) return cat(key.index);
  const bool hidesSpace = key.text.empty() || key.text.front() == ' ' || key.text.back() == ' ';
  return hidesSpace ? quotedText(key.text) : std::string(key.text);
}

std::string Outline::step(NodeId node) const {
  if (node == 0) return {};
  const Key key = structure().key(node);
  return value_.keysAreParts ? std::string(key.text)
                             : stepText(structure().kind(structure().parent(node)), key);
}

std::string Outline::path(NodeId node) const {
  if (node == 0) return value_.name;
  if (!value_.keysAreParts) return pathText(structure(), node, "");
  const std::string name = joinedPath(structure(), node, "");
  const std::string step = stepText(NodeKind::Object, Key::named(name));
  return step.substr(step.starts_with('.') ? 1 : 0);
}

std::string Outline::summary(NodeId node) const {
  if (const auto type = spec(node)) return cat(isSpec(node) ? "spec " : "", type->text());
  if (const StoredLeaf* leaf = document().leafAt(node)) {
    if (leaf->kind == LeafKind::Unreadable) return "unreadable: " + leaf->text;
    return leaf->kind == LeafKind::String ? quotedStart(leaf->text) : leaf->text;
  }
  const int32_t arity = structure().arity(node);
  switch (structure().kind(node)) {
    case NodeKind::Array: return "array of " + groupedText(arity);
    case NodeKind::Map: return "Map of " + groupedText(arity);
    case NodeKind::Class: return std::string(structure().className(node));
    default: return countText(arity, "key", "keys");
  }
}

}  // namespace treejit
