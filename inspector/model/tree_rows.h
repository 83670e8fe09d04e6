// Which nodes of a value are listed, given what is folded and what is searched for.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "formats/outline.h"

namespace treejit::inspector {

class TreeRows {
 public:
  // Unfolds as many levels as make a short list.
  explicit TreeRows(std::shared_ptr<const Outline> outline);

  // Keeps the folds. The structure must be the same, and a search has to be repeated.
  void replaceLeaves(std::shared_ptr<const Outline> outline);

  [[nodiscard]] const Outline& outline() const { return *outline_; }
  // Ascending.
  [[nodiscard]] const std::vector<NodeId>& rows() const { return rows_; }
  // The node's row, or else that of its nearest listed ancestor; -1 if there is none.
  [[nodiscard]] int rowOf(NodeId node) const;
  [[nodiscard]] int depth(NodeId node) const { return depths_[node]; }

  [[nodiscard]] bool isOpen(NodeId node) const {
    return (isSearching_ ? openInSearch_ : open_)[node] != 0;
  }
  void setOpen(NodeId node, bool isOpen, bool withDescendants = false);
  // Unfolds the node's ancestors.
  void reveal(NodeId node);

  // Keeps the nodes whose path or summary holds the text, in any ASCII case, with their ancestors
  // and descendants. An empty text brings back the whole tree as it was folded.
  void search(std::string_view text);
  // Does some of the first search's work ahead of it. Returns whether none is left.
  bool prepareSearch(int nodeCount);
  // Only the outermost count.
  [[nodiscard]] const std::vector<NodeId>& matches() const { return matches_; }
  [[nodiscard]] const Totals& matchedTotals() const { return matchedTotals_; }

 private:
  void findMatches(const std::string& wanted);
  void list();

  std::shared_ptr<const Outline> outline_;
  std::vector<int16_t> depths_;
  std::vector<uint8_t> open_;
  std::vector<NodeId> rows_;

  bool isSearching_ = false;
  std::vector<uint8_t> openInSearch_;
  std::vector<uint8_t> kept_;
  std::vector<NodeId> matches_;
  Totals matchedTotals_;
  // For each node, its step and then its summary, in lower case, and where each ends.
  std::string words_;
  std::vector<size_t> wordEnds_;
};

}  // namespace treejit::inspector
