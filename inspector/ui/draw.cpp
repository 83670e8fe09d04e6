#include "ui/draw.h"

#include <cfloat>
#include <cmath>

namespace treejit::ui {
namespace {

// No screen shows more of one line, and measuring a megabyte each frame would be slow.
constexpr size_t maxLineBytes = 2000;
constexpr std::string_view ellipsis = "…";

ImDrawList& canvas() { return *ImGui::GetWindowDrawList(); }

struct Fit {
  std::string_view text;
  float width;
};

// The longest start of the text that is at most `limit` wide.
Fit fit(std::string_view text, Font font, float scale, float limit = FLT_MAX) {
  if (text.empty()) return {text, 0};
  const ImFont& face = *imguiFont(font);
  const char* stop = nullptr;
  const ImVec2 size = face.CalcTextSizeA(face.FontSize * scale, limit, 0, text.data(),
                                         text.data() + text.size(), &stop);
  return {text.substr(0, static_cast<size_t>(stop - text.data())), size.x};
}

void put(ImVec2 corner, std::string_view text, const TextStyle& style) {
  if (text.empty()) return;
  const ImFont* face = imguiFont(style.font);
  canvas().AddText(face, face->FontSize * style.scale, corner, style.color, text.data(),
                   text.data() + text.size());
}

bool isInView(Rect area) {
  const ImVec2 corner = canvas().GetClipRectMin();
  return Rect::sized(corner, canvas().GetClipRectMax() - corner).overlaps(area);
}

}  // namespace

void fill(Rect area, Color color, float radius) {
  canvas().AddRectFilled(area.topLeft(), area.bottomRight(), color, radius);
}

void outline(Rect area, Color color, float radius, float thickness) {
  canvas().AddRect(area.topLeft(), area.bottomRight(), color, radius, 0, thickness);
}

void dot(ImVec2 center, float radius, Color color) {
  canvas().AddCircleFilled(center, radius, color);
}

void ruleAbove(Rect area) { fill(area.takeTop(1), theme().border); }
void ruleBelow(Rect area) { fill(area.takeBottom(1), theme().border); }

void chevron(ImVec2 center, bool pointsDown, Color color) {
  for (const ImVec2 point : {ImVec2(-2, -4), ImVec2(2, 0), ImVec2(-2, 4)}) {
    canvas().PathLineTo(center + (pointsDown ? ImVec2(point.y, point.x) : point));
  }
  canvas().PathStroke(color, 0, 1.5F);
}

float textWidth(std::string_view text, Font font) {
  std::string storage;
  return std::ceil(fit(legible(text.substr(0, maxLineBytes), storage), font, 1).width);
}

float text(Rect area, std::string_view content, TextStyle style) {
  std::string storage;
  const std::string_view whole = legible(content.substr(0, maxLineBytes), storage);
  Fit shown = fit(whole, style.font, style.scale, area.width() + 1);
  const bool isCut = shown.text.size() < whole.size();
  const float tail = isCut ? fit(ellipsis, style.font, style.scale).width : 0;
  if (tail > area.width()) return 0;
  if (isCut) shown = fit(whole, style.font, style.scale, area.width() - tail);

  const ImVec2 size(shown.width + tail, imguiFont(style.font)->FontSize * style.scale);
  const float slack = (area.width() - size.x) * static_cast<float>(style.align) / 2;
  const ImVec2 corner(area.left + slack, std::round(area.center().y - (size.y / 2)));
  if (const Rect bounds = Rect::sized(corner, size); !whole.empty() && isInView(bounds)) {
    put(corner, shown.text, style);
    if (isCut) put(corner + ImVec2(shown.width, 0), ellipsis, style);
    screenText().push_back({std::string(whole), bounds});
  }
  return std::ceil(size.x);
}

void flowText(Rect& row, std::string_view content, TextStyle style, float gap) {
  row.takeLeft(text(row, content, style) + gap);
}

void flowChip(Rect& row, std::string_view content, Color color, Font font) {
  const Rect chip = row.takeLeft(textWidth(content, font) + 14).withHeight(20);
  row.takeLeft(6);
  if (chip.width() < 20) return;
  fill(chip, withAlpha(color, 0.14F), 5);
  text(chip.inset(7, 0), content, {font, color});
}

std::vector<std::string_view> wrap(std::string_view content, Font font, float width) {
  std::vector<std::string_view> lines;
  while (!content.empty()) {
    const std::string_view line = content.substr(0, content.find('\n'));
    size_t length = fit(line, font, 1, std::max(width, 40.0F)).text.size();
    if (length < line.size()) {
      const size_t space = line.rfind(' ', length);
      if (space != std::string_view::npos && space > length / 3) length = space;
    }
    lines.push_back(line.substr(0, length));
    content.remove_prefix(length);
    if (content.starts_with(' ') || content.starts_with('\n')) content.remove_prefix(1);
  }
  return lines;
}

std::vector<ScreenText>& screenText() {
  static std::vector<ScreenText> drawn;
  return drawn;
}

}  // namespace treejit::ui
