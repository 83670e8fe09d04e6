#include "panels/heat_map.h"

#include <algorithm>
#include <cmath>

#include "base/checked.h"
#include "formats/units.h"

namespace treejit::inspector {
namespace {

using ui::Align;
using ui::Font;
using ui::Rect;
using ui::theme;
using Extent = std::array<int64_t, 2>;

constexpr int64_t maxCellsPerAxis = 160;
constexpr ImVec2 largestCell(84, 52);
constexpr float narrowestWithText = 44;

Extent matrixExtent(const std::vector<int64_t>& shape) {
  const size_t rank = shape.size();
  return {rank < 2 ? 1 : shape[rank - 2], rank < 1 ? 1 : shape[rank - 1]};
}

// Zooming narrows the longer axis first, so that cells become square.
Extent sizeInView(Extent extent, double scale) {
  const auto shown = std::llround(scale * static_cast<double>(std::max(extent[0], extent[1])));
  return {std::clamp<int64_t>(shown, 1, extent[0]), std::clamp<int64_t>(shown, 1, extent[1])};
}

// Cells fill the room, but are square where they are too small for text and nearly so anyway.
ImVec2 mapSize(ImVec2 room, Extent size) {
  const ImVec2 counts(static_cast<float>(size[1]), static_cast<float>(size[0]));
  const ImVec2 cell(std::min(largestCell.x, room.x / counts.x),
                    std::min(largestCell.y, room.y / counts.y));
  const float side = std::min(cell.x, cell.y);
  const bool isSquare = cell.x < narrowestWithText && std::max(cell.x, cell.y) < 2 * side;
  return isSquare ? counts * side : counts * cell;
}

ui::Color inkOn(ui::Color background) {
  const ImVec4 color = ImGui::ColorConvertU32ToFloat4(background);
  const float brightness = (0.3F * color.x) + (0.59F * color.y) + (0.11F * color.z);
  return brightness > 0.52F ? IM_COL32(16, 18, 24, 255) : IM_COL32(245, 247, 250, 255);
}

std::string positionText(int64_t index, const std::vector<int64_t>& shape) {
  std::vector<int64_t> position(shape.size());
  for (size_t axis = shape.size(); axis-- > 0; index /= shape[axis])
    position[axis] = index % shape[axis];
  return cat("[", join(position, ", ", [](int64_t at) { return at; }), "]");
}

}  // namespace

ui::Color heatColor(double value, const Statistics& statistics) {
  if (std::isnan(value)) return IM_COL32(255, 51, 153, 255);
  if (std::isinf(value)) return IM_COL32(46, 214, 115, 255);
  // A few outliers take the last colour, rather than leave all the others dull.
  const double reach = 4 * statistics.deviation;
  const double lowest = std::max(statistics.lowest, statistics.mean - reach);
  const double highest = std::min(statistics.highest, statistics.mean + reach);
  const double largest = std::max(-lowest, highest);
  if (largest == 0) return ui::sequentialColor(0);
  const double share = std::clamp(value / largest, -1.0, 1.0);
  if (statistics.lowest < 0) return ui::divergingColor(static_cast<float>(share));
  if (lowest >= highest) return ui::sequentialColor(0.5F);
  return ui::sequentialColor(
      static_cast<float>((share - (lowest / largest)) / (1 - (lowest / largest))));
}

void HeatMap::navigate(Rect map, Extent extent, const ui::Pointer& pointer) {
  const ImGuiIO& io = ImGui::GetIO();
  const Extent before = sizeInView(extent, scale_);
  double steps = pointer.hovers ? io.MouseWheel : 0;
  const ImVec2 pivot = steps != 0 ? (io.MousePos - map.topLeft()) / map.size() : ImVec2(0.5F, 0.5F);
  if (ui::typed('+') || ui::typed('=')) steps += 2;
  if (ui::typed('-')) steps -= 2;
  const double closest = std::min(1.0, 4.0 / static_cast<double>(std::max(extent[0], extent[1])));
  scale_ = pointer.doubleClicked ? 1 : std::clamp(scale_ * std::pow(1.4, -steps), closest, 1.0);
  const Extent after = sizeInView(extent, scale_);
  const bool drags = pointer.holds && !ImGui::IsMouseClicked(ImGuiMouseButton_Left);
  const ImVec2 drag = drags ? io.MouseDelta / map.size() : ImVec2();
  for (size_t axis = 0; axis < 2; ++axis) {
    const double moved = corner_[axis] +
                         (static_cast<double>(before[axis] - after[axis]) * pivot[1 - axis]) -
                         (static_cast<double>(after[axis]) * drag[1 - axis]);
    corner_[axis] = std::clamp(moved, 0.0, static_cast<double>(extent[axis] - after[axis]));
  }
}

Rect HeatMap::cellArea(Rect map, int64_t row, int64_t column) const {
  const auto edge = [&](size_t axis, int64_t cell, float length) {
    return std::round(length * static_cast<float>(cell) / static_cast<float>(grid_.cells(axis)));
  };
  return {map.left + edge(1, column, map.width()), map.top + edge(0, row, map.height()),
          map.left + edge(1, column + 1, map.width()), map.top + edge(0, row + 1, map.height())};
}

void HeatMap::drawCells(Rect map, const Elements& elements, const Statistics& statistics) const {
  const Rect first = cellArea(map, 0, 0);
  const bool isRoomy = first.width() >= 12 && first.height() >= 12;
  const bool showsText = first.width() >= narrowestWithText && first.height() >= 18;
  const int64_t columns = grid_.cells(1);
  for (int64_t at = 0; const Extreme& extreme : cells_) {
    Rect cell = cellArea(map, at / columns, at % columns);
    ++at;
    if (isRoomy) cell = {cell.left, cell.top, cell.right - 1, cell.bottom - 1};
    const ui::Color color = heatColor(extreme.value, statistics);
    ui::fill(cell, color, showsText ? 3 : 0);
    if (!showsText) continue;
    std::string label = elements.exactText(extreme.index);
    if (std::isinf(extreme.value)) label = extreme.value > 0 ? "Inf" : "-Inf";
    for (int digits = 4; digits > 0 && ui::textWidth(label, Font::Small) > cell.width() - 8;
         --digits) {
      label = roundedText(extreme.value, digits);
    }
    ui::text(cell, label, {Font::Small, inkOn(color), Align::Center});
  }
  if (isRoomy) return;
  // A lone NaN in a tiny cell would be easy to miss.
  constexpr int mostRings = 200;
  for (int64_t at = 0, rings = 0; at < std::ssize(cells_) && rings < mostRings; ++at) {
    if (std::isfinite(cells_[at].value)) continue;
    ++rings;
    ui::outline(cellArea(map, at / columns, at % columns).inset(-3, -3),
                heatColor(cells_[at].value, statistics), 3, 1.5F);
  }
}

void HeatMap::describeCell(Rect map, const Elements& elements) const {
  const ImVec2 share = (ImGui::GetMousePos() - map.topLeft()) / map.size();
  const auto cellAt = [&](size_t axis, float part) {
    const int64_t count = grid_.cells(axis);
    return std::clamp<int64_t>(static_cast<int64_t>(part * static_cast<float>(count)), 0,
                               count - 1);
  };
  const int64_t row = cellAt(0, share.y);
  const int64_t column = cellAt(1, share.x);
  const int64_t index = cells_[(row * grid_.cells(1)) + column].index;
  ui::outline(cellArea(map, row, column).inset(-1, -1), theme().text, 2, 1.5F);
  const bool isBlock = grid_.block != Extent{1, 1};
  ui::tooltip(cat(positionText(index, elements.shape), " = ", elements.exactText(index)),
              isBlock ? cat("The most extreme of ", groupedText(grid_.block[0]), " × ",
                            groupedText(grid_.block[1]), " elements. Scroll to zoom in.")
                      : "");
}

void HeatMap::draw(Rect area, const Elements& elements, const Statistics& statistics,
                   int64_t slice) {
  const Extent extent = matrixExtent(elements.shape);
  Rect columnLabels = area.takeTop(elements.shape.empty() ? 0 : 18);
  const bool hasRows = elements.shape.size() >= 2;
  Rect rowLabels = area.takeLeft(hasRows ? ui::textWidth(cat(extent[0] - 1), Font::Small) + 8 : 0);
  const Extent size = sizeInView(extent, scale_);
  const Rect map = Rect::sized(area.topLeft(), mapSize(area.size(), size));
  if (map.width() < 8 || map.height() < 8) return;

  BlockGrid grid{.first = slice * extent[0] * extent[1], .rowLength = extent[1], .size = size};
  for (size_t axis = 0; axis < 2; ++axis) {
    const auto room = static_cast<int64_t>(map.size()[1 - axis] / 2);
    grid.start[axis] = std::llround(corner_[axis]);
    grid.block[axis] = ceilDivide(size[axis], std::min(room, maxCellsPerAxis));
  }
  if (grid != grid_) cells_ = extremesOf(elements, grid);
  grid_ = grid;
  drawCells(map, elements, statistics);

  const ui::TextStyle right{Font::Small, theme().faint, Align::Right};
  columnLabels = {map.left, columnLabels.top, map.right, columnLabels.bottom};
  rowLabels = {rowLabels.left, map.top, rowLabels.right - 7, map.bottom};
  if (!elements.shape.empty())
    ui::text(columnLabels, cat(grid.start[1]), {Font::Small, theme().faint});
  if (size[1] > 1) ui::text(columnLabels, cat(grid.start[1] + size[1] - 1), right);
  if (hasRows) ui::text(rowLabels.takeTop(16), cat(grid.start[0]), right);
  if (size[0] > 1) ui::text(rowLabels.takeBottom(16), cat(grid.start[0] + size[0] - 1), right);

  const ui::Pointer pointer = ui::interact("heat map", map);
  if (pointer.hovers) describeCell(map, elements);
  navigate(map, extent, pointer);
}

}  // namespace treejit::inspector
