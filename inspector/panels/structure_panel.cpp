#include "panels/structure_panel.h"

#include <algorithm>
#include <exception>
#include <new>
#include <utility>

#include "base/text.h"
#include "formats/units.h"
#include "model/name_groups.h"

namespace treejit::inspector {
namespace {

using ui::Align;
using ui::Font;
using ui::Rect;
using ui::theme;

ui::Color summaryColor(const Outline& outline, NodeId node) {
  if (outline.isSpec(node)) return theme().special;
  const StoredLeaf* leaf = outline.document().leafAt(node);
  if (leaf == nullptr) return theme().faint;
  switch (leaf->kind) {
    case LeafKind::Tensor: return theme().accent;
    case LeafKind::String: return theme().good;
    case LeafKind::Number: return theme().warning;
    case LeafKind::Unreadable: return theme().bad;
    default: return theme().special;
  }
}

// The columns of totals, which a narrow tree goes without.
void drawTotals(Rect& row, std::string_view elements, std::string_view size) {
  const ui::TextStyle style{Font::Small, theme().faint, Align::Right};
  const float width = row.width();
  if (width > 280)
    ui::text(row.takeRight(std::max(68.0F, ui::textWidth(size, Font::Small) + 8)), size, style);
  if (width > 370 && !elements.empty())
    ui::text(row.takeRight(ui::textWidth(elements, Font::Small) + 8), elements, style);
}

// Returns whether the pointer is on the arrow that folds it.
bool drawRow(Rect row, const TreeRows& tree, NodeId node) {
  const Outline& outline = tree.outline();
  const bool isLeaf = outline.structure().isLeaf(node);
  const Totals totals = outline.totals(node);
  if (totals.tensors > 0) {
    drawTotals(row, groupedText(totals.elements), bytesText(totals.bytes));
  } else if (!isLeaf) {
    drawTotals(row, {}, totals.text());
  }
  constexpr float indent = 16;
  const int levels = std::min(tree.depth(node), static_cast<int>(row.width() / 2 / indent));
  for (int level = 0; level < levels; ++level) {
    const Rect column = row.takeLeft(indent);
    ui::fill({column.left + 7, column.top, column.left + 8, column.bottom}, theme().border);
  }
  const Rect arrow = row.takeLeft(indent + 2);
  if (outline.structure().arity(node) > 0) {
    ui::chevron(arrow.center() - ImVec2(2, 0), tree.isOpen(node), theme().faint);
  }
  const std::string summary = outline.summary(node);
  const Font summaryFont = isLeaf ? Font::Mono : Font::Small;
  Rect label = row;
  label.takeRight(std::min(ui::textWidth(summary, summaryFont) + 10, row.width() * 0.45F));
  const bool isMatch = std::ranges::binary_search(tree.matches(), node);
  row.takeLeft(10 + ui::text(label, outline.label(node),
                             {node == 0 || isMatch ? Font::Strong : Font::Body}));
  ui::text(row, summary, {summaryFont, summaryColor(outline, node)});
  return arrow.inset(-4, 0).contains(ImGui::GetMousePos());
}

// Its largest children, with bars that compare their sizes.
void drawBreakdown(ui::Page& page, const Outline& outline, NodeId node) {
  constexpr size_t shown = 12;
  const Structure& structure = outline.structure();
  const bool byBytes = outline.totals(node).bytes > 0;
  std::vector<std::pair<int64_t, NodeId>> largest;
  for (NodeId child = node + 1; child < structure.end(node); child = structure.end(child)) {
    const int64_t size = byBytes ? outline.totals(child).bytes : structure.leafCount(child);
    if (size == 0 || (largest.size() == shown && size <= largest.back().first)) continue;
    const auto place =
        std::ranges::find_if(largest, [&](const auto& other) { return other.first < size; });
    largest.insert(place, {size, child});
    if (largest.size() > shown) largest.pop_back();
  }
  if (largest.empty() || largest.front().first <= 1) return;
  page.heading("Largest parts");
  for (const auto& [size, child] : largest) {
    Rect row = page.next(26);
    ui::text(row.takeLeft(row.width() * 0.42F).inset(0, 1), outline.label(child));
    ui::text(row.takeRight(88), byBytes ? bytesText(size) : countText(size, "leaf", "leaves"),
             {Font::Small, theme().muted, Align::Right});
    row.takeLeft(8);
    const float share = static_cast<float>(size) / static_cast<float>(largest.front().first);
    ui::fill(row.takeLeft(std::max(2.0F, row.width() * share)).withHeight(8), theme().accent, 2);
  }
}

void drawDetails(Rect area, const Outline& outline, NodeId node) {
  constexpr size_t shownBytes = 20'000;
  ui::Page page("details", area);
  if (const StoredLeaf* leaf = outline.document().leafAt(node)) {
    page.paragraph(std::string_view(leaf->text).substr(0, shownBytes), {Font::Mono});
    if (leaf->text.size() > shownBytes)
      page.heading(cat("… of ", bytesText(std::ssize(leaf->text))));
  }
  drawBreakdown(page, outline, node);
  if (node != 0 || outline.document().metadata.empty()) return;
  page.heading("Metadata");
  for (const auto& [key, text] : outline.document().metadata) {
    Rect row = page.next(24);
    ui::text(row.takeLeft(row.width() * 0.42F), key);
    ui::text(row.inset(8, 0), text, {Font::Mono, theme().muted});
  }
}

}  // namespace

void StructurePanel::draw(Rect area, const Values& values) {
  if (values.empty()) {
    ui::emptyState(area, "Nothing to look into yet",
                   "Drop a JSON, JSON Lines, safetensors, .npy or .npz file here, or pass a value "
                   "to inspect().");
    return;
  }
  value_ = std::min(value_, static_cast<int>(values.size()) - 1);
  if (opened_ != values[value_]) open(values[value_]);
  auto [left, right] = ui::splitColumns("structure", area, treeShare_);
  Rect toolbar = left.takeTop(ui::toolbarHeight).inset(ui::margin - 6, 0);
  if (values.size() > 1) {
    chooseValue("values", toolbar.takeLeft(std::min(170.0F, toolbar.width() * 0.42F)), values,
                value_);
    toolbar.takeLeft(6);
  }
  drawSearch(toolbar);
  drawTree(left);
  drawSelected(right);
}

void StructurePanel::open(const std::shared_ptr<const Outline>& value) {
  opened_ = value;
  loaded_ = noNode;
  const auto outline = groupedByName(value);
  // The next step of a training run, say: the user's place in it is kept.
  if (tree_ && tree_->outline().structure() == outline->structure()) {
    tree_->replaceLeaves(outline);
    tree_->search(query_);
    return;
  }
  tensor_.reset();
  tree_.emplace(outline);
  tree_->search(query_);
  // A small tensor makes a better first sight than the root, and costs nothing to read.
  const std::vector<NodeId>& rows = tree_->rows();
  const auto first = std::ranges::find_if(rows, [&](NodeId node) { return outline->tensor(node); });
  const bool isHandy = first - rows.begin() < 12 && first != rows.end() &&
                       outline->tensor(*first)->byteCount() < (uint64_t{1} << 22U);
  selected_ = isHandy ? *first : 0;
  list_.reveal = true;
}

void StructurePanel::drawSearch(Rect row) {
  // Spread over a few frames, so that the first key does not stall. A huge tree waits for it.
  constexpr int nodesPerFrame = 10'000;
  if (tree_->outline().structure().nodeCount() <= 30 * nodesPerFrame &&
      !tree_->prepareSearch(nodesPerFrame)) {
    ui::anotherFrameIsWanted() = true;
  }
  if (!ui::searchField(row, "Search paths and types", query_)) return;
  tree_->search(query_);
  if (!tree_->matches().empty()) selected_ = tree_->matches().front();
  if (query_.empty()) tree_->reveal(selected_);
  list_.reveal = true;
}

void StructurePanel::foldWithKeys() {
  const Structure& structure = tree_->outline().structure();
  const bool hasChildren = structure.arity(selected_) > 0;
  const bool isOpen = hasChildren && tree_->isOpen(selected_);
  const bool whole = ImGui::GetIO().KeyShift;
  if (ui::pressed(ImGuiKey_RightArrow) && hasChildren) tree_->setOpen(selected_, true, whole);
  if (!ui::pressed(ImGuiKey_LeftArrow)) return;
  if (isOpen) {
    tree_->setOpen(selected_, false, whole);
  } else if (selected_ != 0) {
    selected_ = structure.parent(selected_);
    list_.reveal = true;
  }
}

void StructurePanel::drawTree(Rect area) {
  if (tree_->rows().empty()) {
    ui::emptyState(area, "No match", "Try part of a key, a path, a dtype or a value.");
    return;
  }
  Rect header = area.takeTop(20).inset(ui::margin, 0);
  if (!query_.empty()) {
    ui::text(header,
             cat(countText(std::ssize(tree_->matches()), "match", "matches"), ": ",
                 tree_->matchedTotals().text()),
             {Font::Small, theme().faint});
  } else {
    header.takeRight(list_.scrollbarWidth);
    if (tree_->outline().totals(0).tensors > 0) drawTotals(header, "Elements", "Size");
    ui::text(header, "Key", {Font::Small, theme().faint});
  }
  foldWithKeys();
  list_.selected = tree_->rowOf(selected_);
  const std::vector<NodeId>& rows = tree_->rows();
  NodeId toggled = noNode;
  const auto draw = [&](int row, Rect line, const ui::Pointer& pointer) {
    const bool onArrow = drawRow(line, *tree_, rows[row]);
    if (onArrow ? pointer.clicked : pointer.doubleClicked) toggled = rows[row];
  };
  if (ui::list("tree", area, list_, {.count = static_cast<int>(rows.size())}, draw)) {
    selected_ = rows[list_.selected];
  }
  if (toggled != noNode) tree_->setOpen(toggled, !tree_->isOpen(toggled), ImGui::GetIO().KeyShift);
}

void StructurePanel::loadSelected() {
  const bool isNewVersion = std::exchange(loaded_, selected_) == noNode && tensor_;
  std::optional<TensorView> previous;
  if (isNewVersion) previous = std::move(tensor_);
  tensor_.reset();
  problem_.clear();
  try {
    if (auto elements = elementsAt(tree_->outline(), selected_))
      tensor_.emplace(std::move(*elements));
    if (tensor_ && previous) tensor_->continueFrom(*previous);
  } catch (const std::bad_alloc&) {
    problem_ = "There is not enough memory for it.";
  } catch (const std::exception& error) {
    problem_ = error.what();
  }
}

void StructurePanel::drawSelected(Rect area) {
  if (loaded_ != selected_) loadSelected();
  const Outline& outline = tree_->outline();
  const std::string path = outline.path(selected_);
  Rect title = area.takeTop(ui::toolbarHeight).inset(ui::margin, 0);
  title.right += 6;
  if (ui::button(title, "Copy path") || ui::copyRequested()) ui::copy(path);
  ui::text(title, path, {Font::Strong});

  const bool isTensor = outline.tensor(selected_) != nullptr;
  if (isTensor || outline.isSpec(selected_) || !outline.structure().isLeaf(selected_)) {
    Rect facts = area.takeTop(22).inset(ui::margin, 0);
    const Totals totals = outline.totals(selected_);
    ui::flowChip(facts, outline.summary(selected_), summaryColor(outline, selected_), Font::Mono);
    facts.takeLeft(4);
    ui::text(facts,
             isTensor ? cat(countText(totals.elements, "element", "elements"), " · ",
                            bytesText(totals.bytes))
                      : totals.text(),
             {Font::Small, theme().muted});
  }
  if (!problem_.empty()) {
    ui::Page("problem", area).callout("This tensor cannot be shown", problem_, theme().bad);
  } else if (tensor_) {
    tensor_->draw(area.inset(ui::margin, ui::margin));
  } else {
    drawDetails(area, outline, selected_);
  }
}

}  // namespace treejit::inspector
