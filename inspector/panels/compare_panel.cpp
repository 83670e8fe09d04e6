#include "panels/compare_panel.h"

#include <algorithm>
#include <exception>

#include "base/text.h"
#include "formats/units.h"
#include "nest/path.h"

namespace treejit::inspector {
namespace {

using ui::Font;
using ui::Rect;
using ui::theme;

constexpr float pathShare = 0.34F;

std::string pathOf(const DiffRow& row, const Outline& left, const Outline& right) {
  const std::string path = row.nodes.expected != noNode
                               ? pathText(left.structure(), row.nodes.expected, "")
                               : pathText(right.structure(), row.nodes.actual, "");
  return path.empty() ? "(root)" : path;
}

std::string_view plainNote(Change change) {
  if (change == Change::Changed) return "they differ";
  return change == Change::OnlyLeft ? "only on the left" : "only on the right";
}

void drawSide(Rect cell, const Outline& outline, NodeId node, bool differs, ui::Color color) {
  if (node == noNode) {
    ui::text(cell.inset(7, 0), "absent", {Font::Small, theme().faint});
  } else if (differs) {
    ui::flowChip(cell, outline.summary(node), color, Font::Mono);
  } else {
    ui::text(cell.inset(7, 0), outline.summary(node), {Font::Mono, theme().faint});
  }
}

void drawRow(Rect area, const DiffRow& row, const Outline& left, const Outline& right) {
  // By Change.
  constexpr std::array signs{"", "~", "−", "+"};
  const std::array colors{theme().faint, theme().warning, theme().bad, theme().good};
  const auto change = static_cast<size_t>(row.change);
  const bool differs = row.change != Change::Same;
  Rect path = area.takeLeft(area.width() * pathShare);
  ui::text(path.takeLeft(18), signs[change], {Font::Mono, colors[change]});
  path.takeRight(8);
  ui::text(path, pathOf(row, left, right), {Font::Mono, differs ? theme().text : theme().muted});
  drawSide(area.takeLeft(area.width() / 2), left, row.nodes.expected, differs, theme().bad);
  drawSide(area, right, row.nodes.actual, differs, theme().good);
}

}  // namespace

void ComparePanel::compare() {
  diff_ = {};
  differing_.clear();
  problem_.clear();
  list_.select(0);
  try {
    diff_ = diffValues(*compared_[0], *compared_[1]);
  } catch (const std::exception& error) {
    problem_ = error.what();
  }
  for (int row = 0; row < std::ssize(diff_.rows); ++row) {
    if (diff_.rows[row].change != Change::Same) differing_.push_back(row);
  }
}

void ComparePanel::draw(Rect area, const Values& values) {
  if (values.size() < 2) {
    ui::emptyState(area, "It takes two to compare",
                   "Open a second file, or pass another value or a tree of specs: "
                   "inspect(value, { compare: other }).");
    return;
  }
  for (int& side : sides_) side = std::min(side, static_cast<int>(values.size()) - 1);
  if (const std::array wanted{values[sides_[0]], values[sides_[1]]}; wanted != compared_) {
    compared_ = wanted;
    compare();
  }
  Rect toolbar = area.takeTop(ui::toolbarHeight);
  ui::ruleBelow(toolbar);
  toolbar = toolbar.inset(ui::margin, 0);
  Rect filters = toolbar.takeLeft(toolbar.width() * pathShare);
  filters.left -= 10;
  const std::string count = countText(std::ssize(differing_), "difference", "differences");
  const std::array<std::string_view, 2> labels{count, "Everything"};
  const bool flips = ui::typed('a');
  if (flips) filter_ = 1 - filter_;
  if (ui::tabs(filters, labels, filter_) || flips) list_.select(0);
  const float width = std::min(260.0F, (toolbar.width() / 2) - 12);
  chooseValue("left", toolbar.takeLeft(toolbar.width() / 2).takeLeft(width), values, sides_[0]);
  chooseValue("right", toolbar.takeLeft(width), values, sides_[1]);

  if (!problem_.empty()) {
    ui::Page("problem", area).callout("These cannot be compared", problem_, theme().bad);
    return;
  }
  if (!diff_.comparedAllElements) {
    ui::text(area.takeTop(30).inset(ui::margin, 0),
             "Some tensors are too large to compare element by element; their types are compared.",
             {Font::Small, theme().warning});
  }
  if (filter_ == 0 && differing_.empty()) {
    ui::emptyState(area, "They agree", "The structures match, and so does every pair of leaves.");
    return;
  }
  drawRows(area);
}

void ComparePanel::drawRows(Rect area) {
  const auto rowAt = [&](int row) -> const DiffRow& {
    return diff_.rows[filter_ == 0 ? differing_[row] : row];
  };
  const auto count = static_cast<int>(filter_ == 0 ? differing_.size() : diff_.rows.size());
  const bool hasNotes =
      std::ranges::any_of(differing_, [&](int row) { return !diff_.rows[row].note.empty(); });
  const bool showsNotes = hasNotes && filter_ == 0;
  const auto draw = [&](int row, Rect line, const ui::Pointer& pointer) {
    const std::string& note = rowAt(row).note;
    if (showsNotes) {
      line = line.inset(0, 3);
      Rect below = line.takeBottom(18);
      below.takeLeft((line.width() * pathShare) + 7);
      ui::text(below, note.empty() ? plainNote(rowAt(row).change) : note,
               {Font::Small, theme().muted});
    } else if (pointer.hovers && !note.empty()) {
      ui::tooltip(note);
    }
    drawRow(line, rowAt(row), *compared_[0], *compared_[1]);
  };
  ui::list("differences", area, list_, {.count = count, .rowHeight = showsNotes ? 48.0F : 28.0F},
           draw);
  if (ui::copyRequested() && list_.selected < count) {
    ui::copy(pathOf(rowAt(list_.selected), *compared_[0], *compared_[1]));
  }
}

}  // namespace treejit::inspector
