#include "nest/compare.h"

#include <algorithm>
#include <functional>

#include "base/error.h"
#include "base/hash.h"
#include "base/hash_index.h"
#include "nest/path.h"

namespace treejit {
namespace {

size_t hashOf(const Key& key) {
  Hasher hasher;
  for (const char character : key.text) hasher.add(character);
  return hasher.add(key.index).value();
}

// For each expected child, the actual one with its key, or noNode. Paired ones leave `unpaired`.
std::vector<NodePair> pairChildren(const Structure& expected, NodeId parent,
                                   const Structure& actual, std::vector<NodeId>& unpaired) {
  std::vector<NodePair> pairs;
  HashIndex positions;  // Filled only if the orders differ.
  const std::vector<NodeId> candidates = unpaired;
  for (const NodeId child : expected.children(parent)) {
    const Key key = expected.key(child);
    size_t position = pairs.size();
    if (position >= candidates.size() || actual.key(candidates[position]) != key) {
      if (positions.empty()) {
        int next = 0;
        for (const NodeId candidate : candidates)
          positions.add(hashOf(actual.key(candidate)), next++);
      }
      const int found =
          positions.find(hashOf(key), [&](int at) { return actual.key(candidates[at]) == key; });
      position = found == HashIndex::none ? candidates.size() : found;
    }
    pairs.push_back({.expected = child});
    if (position < candidates.size()) std::swap(pairs.back().actual, unpaired[position]);
  }
  std::erase(unpaired, noNode);
  return pairs;
}

bool isPositional(const Structure& structure, NodeId node) {
  if (structure.kind(node) != NodeKind::Class) return structure.kind(node) == NodeKind::Array;
  return structure.arity(node) == 0 || structure.key(node + 1).kind == KeyKind::Index;
}

std::string sideText(const Structure& structure, NodeId node, DifferenceKind kind) {
  if (node == noNode) return "nothing";
  if (kind == DifferenceKind::StaticData) {
    return cat(structure.className(node), " with static data ", structure.staticData(node));
  }
  if (kind == DifferenceKind::KeyOrder) return "key order " + keyListText(structure, node);
  if (kind == DifferenceKind::Length && structure.kind(node) == NodeKind::Class) {
    return cat(structure.className(node), " with ", counted(structure.arity(node), "member"));
  }
  return describeNode(structure, node);
}

}  // namespace

Comparison::Comparison(const Structure& expected, const Structure& actual, Match match)
    : expected_(&expected), actual_(&actual), match_(match) {
  std::vector<NodePair> pending{{.expected = 0, .actual = 0}};
  while (!pending.empty()) {
    const NodePair pair = pending.back();
    pending.pop_back();
    if (expected.isLeaf(pair.expected) && (match == Match::Prefix || actual.isLeaf(pair.actual))) {
      leaves_.push_back(pair);
    } else if (sameContainer(pair)) {
      compareContainers(pair, pending);
    } else {
      differences_.push_back({.kind = DifferenceKind::Container, .nodes = pair});
    }
  }
}

bool Comparison::sameContainer(NodePair pair) const {
  const auto seenAs = [&](NodeKind kind) {
    const bool isObject = kind == NodeKind::NullPrototypeObject && match_ != Match::Exact;
    return isObject ? NodeKind::Object : kind;
  };
  return seenAs(expected_->kind(pair.expected)) == seenAs(actual_->kind(pair.actual)) &&
         expected_->className(pair.expected) == actual_->className(pair.actual);
}

void Comparison::compareContainers(NodePair pair, std::vector<NodePair>& pending) {
  const auto note = [&](DifferenceKind kind, NodePair nodes) {
    differences_.push_back({.kind = kind, .nodes = nodes});
  };
  if (expected_->staticData(pair.expected) != actual_->staticData(pair.actual)) {
    note(DifferenceKind::StaticData, pair);
  }
  std::vector<NodeId> extra = actual_->children(pair.actual);
  const std::vector<NodePair> pairs = pairChildren(*expected_, pair.expected, *actual_, extra);
  if (isPositional(*expected_, pair.expected) && isPositional(*actual_, pair.actual)) {
    if (expected_->arity(pair.expected) != actual_->arity(pair.actual)) {
      note(DifferenceKind::Length, pair);
    }
  } else {
    const size_t before = differences_.size();
    for (const NodePair child : pairs) {
      if (child.actual == noNode) note(DifferenceKind::Missing, child);
    }
    for (const NodeId child : extra) note(DifferenceKind::Extra, {.actual = child});
    if (match_ == Match::Exact && differences_.size() == before &&
        !std::ranges::is_sorted(pairs, {}, &NodePair::actual)) {
      note(DifferenceKind::KeyOrder, pair);
    }
  }
  for (size_t left = pairs.size(); left-- > 0;) {
    if (pairs[left].actual != noNode) pending.push_back(pairs[left]);
  }
}

std::string Comparison::path(const Difference& difference, std::string_view root) const {
  return difference.kind == DifferenceKind::Extra
             ? pathText(*actual_, difference.nodes.actual, root)
             : pathText(*expected_, difference.nodes.expected, root);
}

std::string Comparison::expectedText(const Difference& difference) const {
  return sideText(*expected_, difference.nodes.expected, difference.kind);
}

std::string Comparison::actualText(const Difference& difference) const {
  return sideText(*actual_, difference.nodes.actual, difference.kind);
}

std::string Comparison::mismatchText(const Difference& difference, std::string_view root) const {
  const std::string where = path(difference, root);
  const std::string start = cat(where, where.empty() ? "" : ": ", "expected ");
  if (difference.kind == DifferenceKind::Missing) {
    return cat(start, expectedText(difference), ", but this key is missing");
  }
  const bool isExtra = difference.kind == DifferenceKind::Extra;
  return cat(start, isExtra ? "no such key" : expectedText(difference), ", but got ",
             actualText(difference));
}

std::string Comparison::changeText(const Difference& difference, std::string_view root) const {
  const std::string where = path(difference, root);
  if (difference.kind == DifferenceKind::Missing) return where + " was removed";
  if (difference.kind == DifferenceKind::Extra) return where + " was added";
  return cat(where, " changed from ", expectedText(difference), " to ", actualText(difference));
}

void Comparison::require(std::string_view root, std::string_view remedy) const {
  if (matches()) return;
  const size_t shown = std::min<size_t>(differences_.size(), 10);
  std::string message;
  for (size_t next = 0; next < shown; ++next) {
    message += mismatchText(differences_[next], root) + ".\n";
  }
  if (const auto hidden = static_cast<int64_t>(differences_.size() - shown); hidden > 0) {
    message += cat("And ", counted(hidden, "more difference"), ".\n");
  }
  if (remedy.empty()) message.pop_back();
  throw Error(ErrorKind::Structure, cat(message, remedy), path(differences_.front(), root));
}

}  // namespace treejit
