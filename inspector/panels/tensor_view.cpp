#include "panels/tensor_view.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/text.h"
#include "formats/units.h"

namespace treejit::inspector {
namespace {

using ui::Align;
using ui::Font;
using ui::Rect;
using ui::theme;

void drawFigures(Rect area, const Statistics& statistics) {
  const float width = area.width() / 5;
  const auto figure = [&](std::string_view label, const std::string& amount) {
    Rect tile = area.takeLeft(width);
    ui::text(tile.takeTop(17), label, {Font::Small, theme().faint});
    ui::text(tile.takeTop(20), amount, {Font::Strong});
  };
  const int digits = width > 96 ? 5 : 3;
  figure("Min", roundedText(statistics.lowest, digits));
  figure("Max", roundedText(statistics.highest, digits));
  figure("Mean", roundedText(statistics.mean, digits));
  figure("Std. dev.", roundedText(statistics.deviation, digits));
  figure("Zeros", groupedText(statistics.zeroCount));
}

// These also say what the two marking colours mean.
void drawWarnings(Rect row, const Statistics& statistics) {
  const auto warn = [&](int64_t count, double value, std::string_view one, std::string_view many) {
    if (count == 0) return;
    ui::fill(row.takeLeft(11).withHeight(11), heatColor(value, statistics), 3);
    row.takeLeft(6);
    ui::flowText(row, countText(count, one, many), {Font::Strong}, 18);
  };
  warn(statistics.nanCount, NAN, "NaN", "NaN");
  warn(statistics.infinityCount, INFINITY, "infinity", "infinities");
}

// The strip under the bars is the heat map's colour scale.
void drawHistogram(Rect area, const Statistics& statistics) {
  const Rect labels = area.takeBottom(20);
  const Rect scale = area.takeBottom(6);
  area.takeBottom(3);
  ui::text(labels, roundedText(statistics.lowest, 4), {Font::Small, theme().faint});
  ui::text(labels, roundedText(statistics.highest, 4), {Font::Small, theme().faint, Align::Right});

  const bool isHovered = ui::interact("histogram", area).hovers;
  const auto bins = static_cast<double>(statistics.histogram.size());
  const auto tallest = static_cast<float>(std::ranges::max(statistics.histogram));
  const auto valueAt = [&](double share) {
    return std::lerp(statistics.lowest, statistics.highest, share);
  };
  const auto edge = [&](double bin) {
    return std::round(area.left + static_cast<float>(area.width() * bin / bins));
  };
  for (double bin = 0; const int64_t count : statistics.histogram) {
    Rect column{edge(bin), area.top, edge(bin + 1) - 1, area.bottom};
    const double middle =
        statistics.hasIntegerBins ? statistics.lowest + bin : valueAt((bin + 0.5) / bins);
    ui::fill({column.left, scale.top, column.right + 1, scale.bottom},
             heatColor(middle, statistics));
    const bool isOver = isHovered && column.inset(-0.5F, 0).contains(ImGui::GetMousePos());
    if (isOver) {
      ui::tooltip(statistics.hasIntegerBins ? roundedText(middle, 10)
                                            : cat(roundedText(valueAt(bin / bins), 4), " to ",
                                                  roundedText(valueAt((bin + 1) / bins), 4)),
                  countText(count, "element", "elements"));
    }
    const float height = std::ceil(area.height() * static_cast<float>(count) / tallest);
    ui::fill(column.takeBottom(height), isOver ? theme().text : ui::withAlpha(theme().faint, 0.6F));
    ++bin;
  }
}

}  // namespace

TensorView::TensorView(Elements elements)
    : elements_(std::move(elements)),
      statistics_(statisticsOf(elements_)),
      position_(std::max<size_t>(2, elements_.shape.size()) - 2) {}

void TensorView::continueFrom(const TensorView& previous) {
  if (previous.elements_.shape != elements_.shape) return;
  position_ = previous.position_;
  map_.zoomLike(previous.map_);
}

int64_t TensorView::drawSliders(Rect& area) {
  int64_t slice = 0;
  int64_t sliceCount = 1;
  for (size_t axis = 0; axis < position_.size(); ++axis) {
    const int64_t length = elements_.shape[axis];
    if (length > 1) {
      Rect row = area.takeTop(26);
      const std::string name = cat("Axis ", axis);
      ui::text(row.takeLeft(52), name, {Font::Small, theme().faint});
      ui::text(row.takeRight(ui::textWidth(cat(length, " in 0–", length), Font::Small) + 12),
               cat(position_[axis], " in 0–", length - 1),
               {Font::Small, theme().muted, Align::Right});
      ui::slider(name, row, position_[axis], length);
    }
    slice = (slice * length) + position_[axis];
    sliceCount *= length;
  }
  slice = std::clamp<int64_t>(slice + (ui::typed(']') ? 1 : 0) - (ui::typed('[') ? 1 : 0), 0,
                              sliceCount - 1);
  int64_t rest = slice;
  for (size_t axis = position_.size(); axis-- > 0; rest /= elements_.shape[axis]) {
    position_[axis] = rest % elements_.shape[axis];
  }
  return slice;
}

void TensorView::draw(Rect area) {
  if (elements_.count() == 0) {
    ui::emptyState(area, "No elements", "An axis of this tensor has size 0.");
    return;
  }
  if (elements_.count() == 1) {
    ui::text(area.takeTop(40), elements_.exactText(0), {Font::Title});
    return;
  }
  if (isComplex(elements_.dtype)) {
    ui::text(area.takeTop(22), "Figures and colours are of magnitudes.",
             {Font::Small, theme().muted});
  }
  if (statistics_.finiteCount > 0) drawFigures(area.takeTop(44), statistics_);
  if (statistics_.finiteCount < elements_.count()) drawWarnings(area.takeTop(28), statistics_);
  if (statistics_.histogram.size() > 1 && area.height() > 220)
    drawHistogram(area.takeTop(84), statistics_);
  area.takeTop(6);
  const int64_t slice = drawSliders(area);
  map_.draw(area, elements_, statistics_, slice);
}

}  // namespace treejit::inspector
