#include "panels/graph_canvas.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace treejit::inspector {
namespace {

using Node = capture::Program::Node;
using ui::Font;
using ui::Rect;
using ui::theme;

constexpr float padding = 20;
constexpr float maxZoom = 1.6F;
// Below this text is unreadable, and curves and outlines are not worth their vertices.
constexpr float detailedZoom = 0.35F;

// Attributes are left to the side pane.
std::string_view detailOf(const Node& node) {
  return node.operands.empty() ? std::string_view(node.detail) : std::string_view();
}

// A call has no type of its own.
std::string_view subtitleOf(const Node& node) {
  if (node.regions.empty()) return node.type;
  return node.regions.size() == 1 ? "has a body" : "has two sides";
}

float widthOf(const Node& node) {
  const float detail = detailOf(node).empty() ? 0 : ui::textWidth(node.detail, Font::Small) + 6;
  const float title = ui::textWidth(node.op, Font::Strong) + detail;
  return std::clamp(std::max(title, ui::textWidth(subtitleOf(node), Font::Small)) + 24, 64.0F,
                    240.0F);
}

}  // namespace

GraphCanvas::GraphCanvas(std::shared_ptr<const capture::Program> program)
    : program_(std::move(program)), isOutput_(program_->nodes.size()) {
  std::vector<float> widths;
  widths.reserve(program_->nodes.size());
  for (const Node& node : program_->nodes) widths.push_back(widthOf(node));
  layout_ = layOut(program_->nodes, widths);
  for (const int output : program_->outputs) isOutput_[output] = true;
}

ImVec2 GraphCanvas::onScreen(GraphLayout::Point point) const {
  return corner_ + offset_ + (ImVec2(point.x, point.y) * zoom_);
}

Rect GraphCanvas::boxOnScreen(int id) const {
  const GraphLayout::Box& box = layout_.boxes[id];
  const ImVec2 size = ImVec2(box.width, GraphLayout::nodeHeight) * zoom_;
  return Rect::sized(onScreen(box.center) - (size / 2), size);
}

// Shows it all if the smallest zoom allows, and else its top at full size.
void GraphCanvas::placeCamera(Rect area, float smallestZoom) {
  const ImVec2 room = area.inset(padding, padding).size();
  const ImVec2 size(std::max(1.0F, layout_.size.x), std::max(1.0F, layout_.size.y));
  zoom_ = std::min({room.x / size.x, room.y / size.y, 1.0F});
  if (zoom_ < smallestZoom) zoom_ = 1;
  offset_ = (area.size() - (size * zoom_)) / 2;
  offset_.y = std::max(offset_.y, padding);
  if (offset_.x >= 0 || layout_.boxes.empty()) return;
  const auto top =
      std::ranges::min(layout_.boxes, {}, [](const auto& box) { return box.center.y; });
  offset_.x =
      std::clamp((area.width() / 2) - (top.center.x * zoom_), (2 * offset_.x) - padding, padding);
}

void GraphCanvas::navigate(Rect area, const ui::Pointer& pointer) {
  const ImGuiIO& io = ImGui::GetIO();
  if (pointer.holds && !ImGui::IsMouseClicked(ImGuiMouseButton_Left)) offset_ += io.MouseDelta;
  float steps = pointer.hovers ? io.MouseWheel : 0;
  const ImVec2 pivot = (steps != 0 ? io.MousePos : area.center()) - corner_;
  if (ui::typed('+') || ui::typed('=')) steps += 1;
  if (ui::typed('-')) steps -= 1;
  if (steps == 0) return;
  const float zoom = std::clamp(zoom_ * std::pow(1.2F, steps), 1e-4F, maxZoom);
  offset_ = pivot + ((offset_ - pivot) * (zoom / zoom_));
  zoom_ = zoom;
}

// Up and down follow edges; left and right go through the nodes in order.
void GraphCanvas::followKeys(Rect area, int& selected) {
  if (selected < 0) return;
  const int before = selected;
  const std::vector<int>& operands = program_->nodes[selected].operands;
  if (ui::pressed(ImGuiKey_UpArrow) && !operands.empty()) selected = operands.front();
  if (ui::pressed(ImGuiKey_DownArrow)) {
    const auto use = std::ranges::find(layout_.edges, before, &GraphLayout::Edge::from);
    if (use != layout_.edges.end()) selected = use->to;
  }
  if (ui::pressed(ImGuiKey_LeftArrow)) selected = std::max(0, before - 1);
  if (ui::pressed(ImGuiKey_RightArrow) && std::cmp_less(before + 1, layout_.boxes.size())) {
    selected = before + 1;
  }
  const ImVec2 center = boxOnScreen(selected).center();
  if (selected != before && !area.inset(60, 40).contains(center)) offset_ += area.center() - center;
}

void GraphCanvas::drawEdge(const GraphLayout::Edge& edge, Rect area, int selected) const {
  const ImVec2 start = onScreen(edge.route.front());
  const ImVec2 end = onScreen(edge.route.back());
  if (end.y < area.top || start.y > area.bottom) return;
  const bool isMarked = edge.from == selected || edge.to == selected;
  // Thousands of these may pass through the view, and would hide it.
  if (edge.isLong && !isMarked && !area.contains(start) && !area.contains(end)) return;
  const ui::Color color =
      isMarked ? theme().text : ui::withAlpha(theme().faint, edge.isLong ? 0.22F : 0.6F);
  ImDrawList& canvas = *ImGui::GetWindowDrawList();
  if (zoom_ < detailedZoom) {
    canvas.AddLine(start, end, color);
    return;
  }
  for (size_t index = 0; index < edge.route.size(); index += 2) {
    const ImVec2 from = onScreen(edge.route[index]);
    const ImVec2 to = onScreen(edge.route[index + 1]);
    const ImVec2 pull(edge.isLong ? 160 * zoom_ : 0, std::min((to.y - from.y) * 0.6F, 80.0F));
    canvas.PathLineTo(from);
    canvas.PathBezierCubicCurveTo(from + pull, to + ImVec2(pull.x, -pull.y), to, 12);
  }
  canvas.PathStroke(color, 0, isMarked ? 1.5F : 1.2F);
}

void GraphCanvas::drawNode(int id, int selected, bool isHovered) const {
  const Node& node = program_->nodes[id];
  const ui::Color color = node.step < 0 ? theme().faint : ui::categoryColor(node.step);
  Rect box = boxOnScreen(id);
  if (zoom_ < detailedZoom) {
    const ImVec2 size(std::max(2.0F, box.width()), std::max(1.0F, box.height()));
    ui::fill(Rect::sized(box.topLeft(), size), id == selected ? theme().text : color);
    return;
  }
  const bool inSelectedStep =
      selected >= 0 && node.step >= 0 && program_->nodes[selected].step == node.step;
  const float radius = (node.operands.empty() ? 14 : 6) * zoom_;
  const float tint = (inSelectedStep ? 0.2F : 0.1F) + (isHovered ? 0.06F : 0);
  ui::fill(box, ui::mix(theme().background, color, tint), radius);
  ui::outline(box, ui::withAlpha(color, inSelectedStep ? 1 : 0.5F), radius);
  if (id == selected) ui::outline(box.inset(-2, -2), color, radius + 2, 2);
  if (isOutput_[id]) {
    const Rect below = Rect::sized({box.left, box.bottom + 3}, {box.width(), 18 * zoom_});
    ui::text(below, "output", {Font::Small, theme().faint, ui::Align::Center, zoom_});
  }
  box = box.inset(11 * zoom_, 4 * zoom_);
  Rect title = box.takeTop(18 * zoom_);
  ui::flowText(title, node.op, {.font = Font::Strong, .scale = zoom_}, 5 * zoom_);
  ui::text(title, detailOf(node), {.font = Font::Small, .scale = zoom_});
  ui::text(box, subtitleOf(node), {.font = Font::Small, .color = theme().muted, .scale = zoom_});
}

void GraphCanvas::draw(Rect area, int& selected) {
  corner_ = area.topLeft();
  if (zoom_ == 0) placeCamera(area, 0.8F);
  if (std::exchange(wantsFit_, false) || ui::typed('f')) placeCamera(area, 1e-7F);
  const ui::Pointer pointer = ui::interact("canvas", area.inset(4, 0));
  navigate(area, pointer);
  followKeys(area, selected);

  const ui::Clip clip(area);
  for (const GraphLayout::Edge& edge : layout_.edges) drawEdge(edge, area, selected);
  int hovered = -1;
  for (int id = 0; std::cmp_less(id, layout_.boxes.size()); ++id) {
    const Rect box = boxOnScreen(id);
    if (!box.overlaps(area)) continue;
    if (pointer.hovers && box.contains(ImGui::GetMousePos())) hovered = id;
    drawNode(id, selected, id == hovered);
  }
  if (hovered < 0) return;
  if (pointer.clicked) selected = hovered;
  ImGui::SetMouseCursor(ImGuiMouseCursor_Hand);
  if (zoom_ < 0.6F) ui::tooltip(program_->nodes[hovered].op, program_->nodes[hovered].type);
}

}  // namespace treejit::inspector
