// Shapes and text in the current ImGui window. Text never passes through an ImGui label or format
// string, so `a##b` and `%s` show as typed.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ui/fonts.h"
#include "ui/rect.h"
#include "ui/theme.h"

namespace treejit::ui {

enum class Align : uint8_t { Left, Center, Right };

struct TextStyle {
  Font font = Font::Body;
  Color color = theme().text;
  Align align = Align::Left;
  float scale = 1;
};

constexpr float cornerRadius = 6;

void fill(Rect area, Color color, float radius = 0);
void outline(Rect area, Color color, float radius = 0, float thickness = 1);
void dot(ImVec2 center, float radius, Color color);
// Hairlines along one edge.
void ruleAbove(Rect area);
void ruleBelow(Rect area);
void chevron(ImVec2 center, bool pointsDown, Color color);

float textWidth(std::string_view text, Font font);
// One line, centred vertically, which ends in an ellipsis if it is too long. Returns its width.
float text(Rect area, std::string_view content, TextStyle style = {});
// Draws at the left of `row`, and removes the text and then `gap` from it.
void flowText(Rect& row, std::string_view content, TextStyle style = {}, float gap = 8);
// A tinted label, likewise.
void flowChip(Rect& row, std::string_view content, Color color, Font font = Font::Small);

// Breaks at line ends, and at spaces where a line is too long. The lines point into `content`.
std::vector<std::string_view> wrap(std::string_view content, Font font, float width);

// Restricts drawing while it lives.
class Clip {
 public:
  explicit Clip(Rect area) { ImGui::PushClipRect(area.topLeft(), area.bottomRight(), true); }
  Clip(const Clip&) = delete;
  Clip& operator=(const Clip&) = delete;
  ~Clip() { ImGui::PopClipRect(); }
};

struct ScreenText {
  std::string text;
  Rect area;
};

// All the text that the frame has drawn in view, for screen readers and for tests.
std::vector<ScreenText>& screenText();

}  // namespace treejit::ui
