// Layout by cutting strips off rectangles. Units are logical pixels.
#pragma once

#include <imgui.h>

#include <algorithm>

namespace treejit::ui {

struct Rect {
  float left = 0;
  float top = 0;
  float right = 0;
  float bottom = 0;

  static Rect sized(ImVec2 corner, ImVec2 size) {
    return {corner.x, corner.y, corner.x + size.x, corner.y + size.y};
  }

  [[nodiscard]] float width() const { return right - left; }
  [[nodiscard]] float height() const { return bottom - top; }
  [[nodiscard]] ImVec2 topLeft() const { return {left, top}; }
  [[nodiscard]] ImVec2 bottomRight() const { return {right, bottom}; }
  [[nodiscard]] ImVec2 size() const { return {width(), height()}; }
  [[nodiscard]] ImVec2 center() const { return {(left + right) / 2, (top + bottom) / 2}; }
  [[nodiscard]] bool contains(ImVec2 point) const {
    return point.x >= left && point.x < right && point.y >= top && point.y < bottom;
  }
  [[nodiscard]] bool overlaps(const Rect& other) const {
    return other.left <= right && other.right >= left && other.top <= bottom && other.bottom >= top;
  }
  [[nodiscard]] Rect inset(float x, float y) const {
    return {left + x, top + y, std::max(left + x, right - x), std::max(top + y, bottom - y)};
  }
  [[nodiscard]] Rect withHeight(float wanted) const { return inset(0, (height() - wanted) / 2); }

  // Each removes a strip, of at most what is left, and gives it.
  Rect takeLeft(float amount) {
    const float edge = left;
    left = std::min(right, left + amount);
    return {edge, top, left, bottom};
  }
  Rect takeRight(float amount) {
    const float edge = right;
    right = std::max(left, right - amount);
    return {right, top, edge, bottom};
  }
  Rect takeTop(float amount) {
    const float edge = top;
    top = std::min(bottom, top + amount);
    return {left, edge, right, top};
  }
  Rect takeBottom(float amount) {
    const float edge = bottom;
    bottom = std::max(top, bottom - amount);
    return {left, bottom, right, edge};
  }
};

}  // namespace treejit::ui
