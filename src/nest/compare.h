// Pairs two structures by key, and says where and how they differ.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "nest/structure.h"

namespace treejit {

enum class Match : uint8_t {
  ByKey,   // Key order, and whether an object has a prototype, do not matter.
  Prefix,  // Likewise, and a leaf of the expected structure stands for any subtree.
  Exact,   // Whatever a function could see matters: for the trace cache.
};

enum class DifferenceKind : uint8_t {
  Container,   // Another kind of node, or another class.
  Length,      // The children that both have are still compared.
  Missing,     // `actual` is noNode.
  Extra,       // `expected` is noNode.
  KeyOrder,    // Only under Match::Exact.
  StaticData,  // Of a registered class.
};

struct NodePair {
  NodeId expected = noNode;
  NodeId actual = noNode;
};

struct Difference {
  DifferenceKind kind = DifferenceKind::Container;
  NodePair nodes;
};

// Borrows both structures. Takes time in proportion to their sizes.
class Comparison {
 public:
  Comparison(const Structure& expected, const Structure& actual, Match match = Match::ByKey);

  [[nodiscard]] bool matches() const { return differences_.empty(); }
  // A container's differences come before those inside it.
  [[nodiscard]] const std::vector<Difference>& differences() const { return differences_; }
  // The expected leaves that found a partner, in order, even where other parts differ.
  [[nodiscard]] const std::vector<NodePair>& leaves() const { return leaves_; }

  [[nodiscard]] std::string path(const Difference& difference, std::string_view root) const;
  // The two sides in words: "an array of length 2", "key order {a, b}", "nothing".
  [[nodiscard]] std::string expectedText(const Difference& difference) const;
  [[nodiscard]] std::string actualText(const Difference& difference) const;
  // For errors: "args[0].w: expected a leaf, but got an array of length 2".
  [[nodiscard]] std::string mismatchText(const Difference& difference, std::string_view root) const;
  // For retrace reasons: "args[0].w changed from a leaf to an array of length 2".
  [[nodiscard]] std::string changeText(const Difference& difference, std::string_view root) const;

  // Unless they match, throws a Structure error that lists the first differences, then the remedy.
  void require(std::string_view root, std::string_view remedy) const;

 private:
  void compareContainers(NodePair pair, std::vector<NodePair>& pending);
  [[nodiscard]] bool sameContainer(NodePair pair) const;

  const Structure* expected_;
  const Structure* actual_;
  Match match_;
  std::vector<Difference> differences_;
  std::vector<NodePair> leaves_;
};

}  // namespace treejit
