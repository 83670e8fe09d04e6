#include "panels/timeline_panel.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "base/text.h"
#include "formats/units.h"
#include "panels/buffer_chart.h"
#include "ui/scrolling.h"

namespace treejit::inspector {
namespace {

using capture::Activity;
using ui::Font;
using ui::Rect;
using ui::theme;

constexpr float labelWidth = 120;

float xOf(double time, TimeSpan view, Rect track) {
  const double share = std::clamp((time - view.start) / view.length, -1.0, 2.0);
  return track.left + (static_cast<float>(share) * track.width());
}

TimeSpan extentOf(const Activity& activity) {
  double first = std::numeric_limits<double>::max();
  double last = std::numeric_limits<double>::lowest();
  const auto include = [&](double start, double duration) {
    first = std::min(first, start);
    last = std::max(last, start + duration);
  };
  for (const capture::Function& function : activity.functions) {
    for (const capture::Trace& trace : function.traces) {
      include(trace.start, trace.traceTime + trace.compileTime);
    }
  }
  for (const capture::Call& call : activity.calls) include(call.start, call.duration);
  return first > last ? TimeSpan{} : TimeSpan{first, std::max(0.01, last - first) * 1.02};
}

void drawLegend(Rect row) {
  const auto entry = [&](std::string_view label, ui::Color color) {
    ui::fill(row.takeLeft(10).withHeight(10), color, 2);
    row.takeLeft(6);
    ui::flowText(row, label, {Font::Small, theme().muted}, 14);
  };
  entry("Trace", theme().warning);
  entry("Compile", theme().special);
  entry("Call", theme().accent);
}

// Labels count from `origin`, in steps of 1, 2 or 5 times a power of ten.
void drawRuler(Rect track, TimeSpan view, double origin) {
  const double roughStep = view.length * 90 / std::max(90.0F, track.width());
  double step = std::pow(10.0, std::floor(std::log10(roughStep)));
  for (const double factor : {2.0, 2.5, 2.0}) step *= step < roughStep ? factor : 1;
  const double first = std::ceil((view.start - origin) / step);
  for (int index = 0; index < 64; ++index) {
    const double time = (first + index) * step;
    const float x = std::round(xOf(origin + time, view, track));
    if (!(x < track.right)) break;
    ui::fill({x, track.top, x + 1, track.bottom}, ui::withAlpha(theme().border, 0.7F));
    const bool inSeconds = step >= 100;
    const std::string label = cat(roundedText(inSeconds ? (time / 1000) + 0.0 : time + 0.0, 10),
                                  inSeconds ? " s" : " ms");
    if (x + 6 + ui::textWidth(label, Font::Small) > track.right) break;
    ui::text({x + 6, track.top, track.right, track.top + 20}, label, {Font::Small, theme().faint});
  }
}

// Draws the spans of one function, and remembers the one under the pointer.
class Lane {
 public:
  Lane(Rect track, TimeSpan view) : track_(track), view_(view) {}

  void add(std::string_view kind, const capture::Call& span, ui::Color color) {
    Rect bar = track_.inset(0, 6);
    bar.left = xOf(span.start, view_, track_);
    bar.right = std::max(bar.left + 2, xOf(span.start + span.duration, view_, track_));
    if (!bar.overlaps(track_)) return;
    if (bar.inset(-2, -6).contains(ImGui::GetMousePos())) {
      hovered = span;
      hoveredKind = kind;
    }
    // Many calls may fall on one pixel.
    if (bar.left >= drawn_.left && bar.right < drawn_.right + 1 && color == drawnColor_) return;
    const bool isWide = bar.width() > 12;
    ui::fill(isWide ? bar.inset(0.5F, 0) : bar, color, isWide ? 3 : 0);
    if (bar.width() > 70) {
      const Rect inView{std::max(bar.left, track_.left), bar.top, bar.right, bar.bottom};
      ui::text(inView.inset(6, 0), cat(kind, " #", span.key.trace),
               {Font::Small, theme().background});
    }
    drawn_ = bar;
    drawnColor_ = color;
  }

  capture::Call hovered;
  std::string_view hoveredKind;

 private:
  Rect track_;
  TimeSpan view_;
  Rect drawn_;
  ui::Color drawnColor_ = 0;
};

void drawLane(Rect track, TimeSpan view, const capture::Function& function, History& history,
              const ui::Pointer& pointer) {
  const ui::Clip clip(track);
  Lane lane(track, view);
  for (const capture::Call& call : history.activity().calls) {
    if (call.key.function == function.id) lane.add("Call", call, theme().accent);
  }
  for (const capture::Trace& trace : function.traces) {
    const capture::TraceKey key{function.id, trace.number};
    lane.add("Trace", {key, trace.start, trace.traceTime}, theme().warning);
    lane.add("Compile", {key, trace.start + trace.traceTime, trace.compileTime}, theme().special);
  }
  if (!pointer.hovers || lane.hoveredKind.empty()) return;
  const capture::Trace* trace = history.trace(lane.hovered.key);
  const bool hasReason = trace != nullptr && lane.hoveredKind != "Call" && !trace->reasons.empty();
  ui::tooltip(cat(lane.hoveredKind, " of ", history.traceName(lane.hovered.key), ": ",
                  durationText(lane.hovered.duration)),
              hasReason ? trace->reasons.front() : "");
  if (pointer.clicked && trace != nullptr) history.select(lane.hovered.key);
}

void drawHeap(Rect area, TimeSpan view, const std::vector<capture::HeapSample>& samples) {
  int64_t peak = 1;
  for (const capture::HeapSample& sample : samples) peak = std::max(peak, sample.bytes);
  Rect label = area.takeLeft(labelWidth).withHeight(36);
  ui::text(label.takeTop(18), "Heap");
  ui::text(label, cat("peak ", bytesText(peak)), {Font::Small, theme().faint});
  const ui::Clip clip(area);
  for (size_t index = 0; index < samples.size(); ++index) {
    // Each sample stands for the time since the one before.
    Rect column = area;
    if (index > 0) column.left = std::round(xOf(samples[index - 1].time, view, area));
    if (index + 1 < samples.size()) column.right = std::round(xOf(samples[index].time, view, area));
    if (column.width() <= 0) continue;
    if (ImGui::IsMouseHoveringRect(column.topLeft(), column.bottomRight())) {
      ui::tooltip(cat("Heap: ", bytesText(samples[index].bytes)));
    }
    const double share = static_cast<double>(samples[index].bytes) / static_cast<double>(peak);
    column = column.takeBottom(std::round(static_cast<float>(share) * (area.height() - 10) * 0.9F));
    ui::fill(column, ui::withAlpha(theme().good, 0.16F));
    ui::fill(column.takeTop(1.5F), theme().good);
  }
}

}  // namespace

void TimelinePanel::draw(Rect area, History& history) {
  if (history.activity().functions.empty()) {
    ui::emptyState(area, "Nothing has run yet",
                   "Call a function made by tj.jit, or open a capture, to see where its time and "
                   "memory go.");
    return;
  }
  const auto [upper, lower] = ui::splitRows("timeline", area, timeShare_);
  drawTime(upper, history);
  drawBufferChart(lower, history);
}

void TimelinePanel::navigate(Rect track, TimeSpan whole) {
  const ImGuiIO& io = ImGui::GetIO();
  const auto isOver = [&](ImVec2 point) { return track.contains(point); };
  const bool inMenu = ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopup);
  double steps = isOver(io.MousePos) && !inMenu ? io.MouseWheel : 0;
  const double pivot = steps != 0 ? (io.MousePos.x - track.left) / track.width() : 0.5;
  if (ui::typed('+') || ui::typed('=')) steps += 1;
  if (ui::typed('-')) steps -= 1;
  if (steps != 0) {
    const double length = std::clamp(view_.length * std::pow(1.3, -steps), 1e-3, whole.length);
    view_ = {view_.start + ((view_.length - length) * pivot), length};
    showsAll_ = length == whole.length;
  }
  if (ImGui::IsMouseDragging(ImGuiMouseButton_Left) && isOver(io.MouseClickedPos[0])) {
    view_.start -= view_.length * io.MouseDelta.x / track.width();
  }
  if (ui::pressed(ImGuiKey_LeftArrow)) view_.start -= view_.length / 8;
  if (ui::pressed(ImGuiKey_RightArrow)) view_.start += view_.length / 8;
  view_.start =
      std::max(whole.start, std::min(view_.start, whole.start + whole.length - view_.length));
  if (showsAll_) view_ = whole;
}

void TimelinePanel::drawTime(Rect area, History& history) {
  const Activity& activity = history.activity();
  Rect toolbar = area.takeTop(ui::toolbarHeight).inset(ui::margin, 0);
  if (ui::button(toolbar, "Fit") || ui::typed('f')) showsAll_ = true;
  ui::text(toolbar.takeLeft(labelWidth), "Time", {Font::Strong});
  drawLegend(toolbar);

  Rect track = area.inset(ui::margin, 0);
  track.takeLeft(labelWidth);
  const TimeSpan whole = extentOf(activity);
  navigate(track, whole);
  drawRuler(track, view_, whole.start);
  area.takeTop(20);
  constexpr float laneHeight = 32;
  const float spare =
      area.height() - (laneHeight * static_cast<float>(activity.functions.size())) - 16;
  const Rect heap =
      area.takeBottom(activity.heap.empty() ? 28 : std::max(56.0F, spare)).inset(ui::margin, 0);
  if (activity.heap.empty()) {
    ui::text(heap, "Calls and the heap are recorded while an inspector is open, or after record().",
             {Font::Small, theme().faint});
  } else {
    drawHeap(heap, view_, activity.heap);
  }

  ui::ListState lanes;
  const ui::ListOptions options{.count = static_cast<int>(activity.functions.size()),
                                .rowHeight = laneHeight,
                                .takesKeys = false,
                                .takesWheel = !track.contains(ImGui::GetMousePos())};
  ui::list("lanes", area, lanes, options, [&](int row, Rect line, const ui::Pointer& pointer) {
    ui::text(line.takeLeft(labelWidth - 8), activity.functions[row].name);
    drawLane({track.left, line.top, track.right, line.bottom}, view_, activity.functions[row],
             history, pointer);
  });
}

}  // namespace treejit::inspector
