#include "model/tree_rows.h"

#include <algorithm>
#include <span>
#include <utility>

namespace treejit::inspector {
namespace {

constexpr int shortList = 120;

void toLowerCase(std::span<char> text) {
  for (char& character : text) {
    if (character >= 'A' && character <= 'Z') character = static_cast<char>(character - 'A' + 'a');
  }
}

}  // namespace

TreeRows::TreeRows(std::shared_ptr<const Outline> outline) : outline_(std::move(outline)) {
  const Structure& structure = outline_->structure();
  depths_.resize(structure.nodeCount());
  std::vector<int> countAtDepth(maxStructureDepth + 3);
  for (NodeId node = 1; node < structure.nodeCount(); ++node) {
    depths_[node] = static_cast<int16_t>(depths_[structure.parent(node)] + 1);
    ++countAtDepth[depths_[node]];
  }
  int deepest = 1;
  for (int listed = countAtDepth[1]; countAtDepth[deepest + 1] > 0; ++deepest) {
    listed += countAtDepth[deepest + 1];
    if (listed > shortList) break;
  }
  for (const int16_t depth : depths_) open_.push_back(depth < deepest ? 1 : 0);
  list();
}

void TreeRows::replaceLeaves(std::shared_ptr<const Outline> outline) {
  outline_ = std::move(outline);
  words_.clear();
  wordEnds_.clear();
}

int TreeRows::rowOf(NodeId node) const {
  for (; node != noNode; node = outline_->structure().parent(node)) {
    const auto found = std::ranges::lower_bound(rows_, node);
    if (found != rows_.end() && *found == node) return static_cast<int>(found - rows_.begin());
  }
  return -1;
}

void TreeRows::setOpen(NodeId node, bool isOpen, bool withDescendants) {
  std::vector<uint8_t>& open = isSearching_ ? openInSearch_ : open_;
  const NodeId end = withDescendants ? outline_->structure().end(node) : node + 1;
  std::fill(open.begin() + node, open.begin() + end, isOpen ? 1 : 0);
  list();
}

void TreeRows::reveal(NodeId node) {
  while ((node = outline_->structure().parent(node)) != noNode) open_[node] = 1;
  list();
}

bool TreeRows::prepareSearch(int nodeCount) {
  const Structure& structure = outline_->structure();
  if (wordEnds_.empty()) wordEnds_.push_back(0);
  const size_t known = words_.size();
  auto node = static_cast<NodeId>(wordEnds_.size() / 2);
  for (; node < structure.nodeCount() && nodeCount > 0; ++node, --nodeCount) {
    words_ += outline_->step(node);
    wordEnds_.push_back(words_.size());
    if (structure.isLeaf(node)) words_ += outline_->summary(node);
    wordEnds_.push_back(words_.size());
  }
  toLowerCase(std::span(words_).subspan(known));
  return node == structure.nodeCount();
}

void TreeRows::findMatches(const std::string& wanted) {
  const Structure& structure = outline_->structure();
  const auto word = [&](size_t index) {
    return std::string_view(words_).substr(wordEnds_[index],
                                           wordEnds_[index + 1] - wordEnds_[index]);
  };
  std::string path;
  std::vector<size_t> pathLengths(maxStructureDepth + 3);
  for (NodeId node = 0; node < structure.nodeCount();) {
    const size_t inherited = pathLengths[depths_[node]];
    path.resize(inherited);
    path += word(2 * static_cast<size_t>(node));
    pathLengths[depths_[node] + 1] = path.size();
    // The parent's path did not match, so a match must end in this step.
    const bool matches =
        path.find(wanted, inherited - std::min(inherited, wanted.size())) != std::string::npos ||
        word((2 * static_cast<size_t>(node)) + 1).find(wanted) != std::string_view::npos;
    if (matches) matches_.push_back(node);
    node = matches ? structure.end(node) : node + 1;
  }
}

void TreeRows::search(std::string_view text) {
  const Structure& structure = outline_->structure();
  isSearching_ = !text.empty();
  matches_.clear();
  matchedTotals_ = {};
  if (isSearching_) {
    prepareSearch(structure.nodeCount());
    std::string wanted(text);
    toLowerCase(wanted);
    findMatches(wanted);
    openInSearch_ = open_;
    kept_.assign(open_.size(), 0);
  }
  for (const NodeId match : matches_) {
    matchedTotals_ += outline_->totals(match);
    std::fill(kept_.begin() + match, kept_.begin() + structure.end(match), 1);
    for (NodeId above = structure.parent(match); above != noNode && kept_[above] == 0;
         above = structure.parent(above)) {
      kept_[above] = openInSearch_[above] = 1;
    }
  }
  list();
}

void TreeRows::list() {
  const Structure& structure = outline_->structure();
  rows_.clear();
  for (NodeId node = 0; node < structure.nodeCount();) {
    const bool isListed = !isSearching_ || kept_[node] != 0;
    if (isListed) rows_.push_back(node);
    node = isListed && isOpen(node) ? node + 1 : structure.end(node);
  }
}

}  // namespace treejit::inspector
