#include "ui/scrolling.h"

#include <algorithm>
#include <cctype>
#include <cfloat>
#include <cmath>

namespace treejit::ui {
namespace {

constexpr float lineHeight = 21;

// Returns the part in view, without a scroll bar. It stays clear of the dividers around it.
Rect beginPane(const char* id, Rect area, ImGuiWindowFlags flags = 0) {
  area = area.inset(2, 2);
  ImGui::SetCursorScreenPos(area.topLeft());
  ImGui::BeginChild(id, {std::max(1.0F, area.width()), std::max(1.0F, area.height())}, 0, flags);
  if (ImGui::GetScrollMaxY() > 0) area.takeRight(ImGui::GetStyle().ScrollbarSize);
  return area;
}

void endPane(ImVec2 contentSize) {
  ImGui::SetCursorPos({0, 0});
  ImGui::Dummy(contentSize);
  ImGui::EndChild();
}

// Calls `visit` with each row in view. Doubles keep rows apart millions of pixels down.
void forRowsInView(Rect view, int count, double rowHeight, double padding,
                   const std::function<void(int, Rect)>& visit) {
  const double scroll = ImGui::GetScrollY() - padding;
  for (int row = std::max(0, static_cast<int>(scroll / rowHeight)); row < count; ++row) {
    const auto top = static_cast<float>(view.top + (row * rowHeight) - scroll);
    if (top >= view.bottom) break;
    visit(row, {view.left, top, view.right, top + static_cast<float>(rowHeight)});
  }
}

int rowAfterKeys(int row, int count, int page) {
  const int before = row;
  if (pressed(ImGuiKey_DownArrow)) row += 1;
  if (pressed(ImGuiKey_UpArrow)) row -= 1;
  if (pressed(ImGuiKey_PageDown)) row += page;
  if (pressed(ImGuiKey_PageUp)) row -= page;
  if (pressed(ImGuiKey_Home)) row = 0;
  if (pressed(ImGuiKey_End)) row = count - 1;
  return row == before || count == 0 ? before : std::clamp(row, 0, count - 1);
}

bool isWordCharacter(char character) {
  return std::isalnum(static_cast<unsigned char>(character)) != 0 || character == '_' ||
         character == '.' || character == '%' || character == '$' || character < 0;
}

Color tokenColor(std::string_view token) {
  if (!isWordCharacter(token.front())) return theme().faint;
  if (std::isdigit(static_cast<unsigned char>(token.front())) != 0) return theme().warning;
  const bool isNumbered =
      token.size() > 1 && token.find_first_not_of("0123456789", 1) == token.npos;
  return token.front() == '%' || token.front() == '$' || isNumbered ? theme().accent : theme().text;
}

void codeLine(ImVec2 corner, std::string_view line) {
  ImFont* font = imguiFont(Font::Mono);
  const float advance = font->GetCharAdvance(' ');
  const size_t comment = std::min({line.find("//"), line.find(";;"), line.size()});
  screenText().push_back({std::string(line), Rect::sized(corner, {advance, font->FontSize})});
  for (size_t start = 0, end = 0; start < line.size(); start = end) {
    const bool isWord = isWordCharacter(line[start]);
    while (end < comment && isWordCharacter(line[end]) == isWord) ++end;
    if (start >= comment) end = line.size();
    const Color color =
        start >= comment ? theme().faint : tokenColor(line.substr(start, end - start));
    ImGui::GetWindowDrawList()->AddText(font, font->FontSize,
                                        corner + ImVec2(advance * static_cast<float>(start), 0),
                                        color, line.data() + start, line.data() + end);
  }
}

}  // namespace

Page::Page(const char* id, Rect area) : free_(beginPane(id, area).inset(margin - 2, 0)) {
  free_.top += 8 - ImGui::GetScrollY();
  free_.bottom = FLT_MAX;
}

Page::~Page() { endPane({0, free_.top + ImGui::GetScrollY() - ImGui::GetWindowPos().y + margin}); }

Rect Page::next(float height) { return free_.takeTop(height); }

void Page::heading(std::string_view title) {
  next(12);
  text(next(24), title, {Font::Small, theme().faint});
}

void Page::paragraph(std::string_view content, TextStyle style) {
  for (const auto line : wrap(content, style.font, width())) text(next(lineHeight), line, style);
}

void Page::callout(std::string_view title, std::string_view content, Color color) {
  const auto lines = wrap(content, Font::Body, width() - 28);
  next(8);
  Rect box = next((lineHeight * static_cast<float>(lines.size() + 1)) + 18);
  fill(box, withAlpha(color, 0.09F), cornerRadius);
  outline(box, withAlpha(color, 0.25F), cornerRadius);
  box = box.inset(12, 9);
  text(box.takeTop(lineHeight), title, {Font::Strong, color});
  for (const auto line : lines) text(box.takeTop(lineHeight), line);
}

bool list(const char* id, Rect area, ListState& state, ListOptions options,
          const DrawRow& drawRow) {
  constexpr float padding = 3;
  const int before = state.selected;
  if (options.takesKeys) {
    const int page = std::max(1, static_cast<int>(area.height() / options.rowHeight) - 1);
    const int row = rowAfterKeys(state.selected, options.count, page);
    if (row != before) state.select(row);
  }
  const float height = (options.rowHeight * static_cast<float>(options.count)) + (2 * padding);
  ImGui::SetNextWindowContentSize({0, height});
  const Rect view =
      beginPane(id, area, options.takesWheel ? 0 : ImGuiWindowFlags_NoScrollWithMouse);
  if (state.reveal && state.selected >= 0) {
    const float top = options.rowHeight * static_cast<float>(state.selected);
    const float lowest = top + options.rowHeight + (2 * padding) - view.height();
    ImGui::SetScrollY(std::max(0.0F, std::min(top, std::max(ImGui::GetScrollY(), lowest))));
  }
  state.reveal = false;
  state.scrollbarWidth = area.inset(2, 2).right - view.right;
  forRowsInView(view, options.count, options.rowHeight, padding, [&](int row, Rect line) {
    line = line.inset(4, 0);
    ImGui::PushID(row);
    const Pointer pointer = interact("row", line);
    if (pointer.clicked) state.selected = row;
    if (row == state.selected) {
      fill(line, withAlpha(theme().accent, 0.14F), 5);
    } else if (pointer.hovers) {
      fill(line, withAlpha(theme().faint, 0.12F), 5);
    }
    drawRow(row, line.inset(8, 0), pointer);
    ImGui::PopID();
  });
  endPane({0, height});
  return state.selected != before;
}

bool chooser(const char* id, Rect area, int count, const std::function<std::string(int)>& label,
             int& current) {
  area = area.withHeight(controlHeight);
  const Pointer pointer = interact(id, area);
  if (pointer.hovers) ImGui::SetMouseCursor(ImGuiMouseCursor_Hand);
  fill(area, pointer.hovers ? theme().raised : theme().panel, cornerRadius);
  outline(area, theme().border, cornerRadius);
  Rect inside = area.inset(10, 0);
  chevron(inside.takeRight(10).center(), true, theme().muted);
  text(inside, label(current));
  if (pointer.clicked) ImGui::OpenPopup(id);
  if (!ImGui::IsPopupOpen(id)) return false;

  const ImVec2 size(std::max(area.width(), 260.0F),
                    static_cast<float>(std::min(count, 12) * 26) + 10);
  const ImVec2 corner(std::min(area.left, ImGui::GetIO().DisplaySize.x - size.x), area.bottom + 4);
  ImGui::SetNextWindowPos(corner);
  ImGui::SetNextWindowSize(size);
  if (!ImGui::BeginPopup(id)) return false;
  ListState state{.selected = current, .reveal = ImGui::IsWindowAppearing()};
  bool isDone = ImGui::IsKeyPressed(ImGuiKey_Escape);
  const bool changed = list("choices", Rect::sized(corner, size), state, {.count = count},
                            [&](int row, Rect line, const Pointer& over) {
                              text(line, label(row));
                              isDone = isDone || over.clicked;
                            });
  if (isDone) ImGui::CloseCurrentPopup();
  ImGui::EndPopup();
  current = state.selected;
  return changed;
}

void codeView(const char* id, Rect area, std::string_view code) {
  constexpr float rowHeight = 19;
  constexpr float gutter = 46;
  std::vector<std::string_view> lines;
  size_t longest = 0;
  while (!code.empty()) {
    lines.push_back(code.substr(0, code.find('\n')));
    longest = std::max(longest, lines.back().size());
    code.remove_prefix(std::min(code.size(), lines.back().size() + 1));
  }
  const Rect view = beginPane(id, area, ImGuiWindowFlags_HorizontalScrollbar);
  forRowsInView(view, static_cast<int>(lines.size()), rowHeight, 6, [&](int row, Rect line) {
    line.left -= ImGui::GetScrollX();
    text(line.takeLeft(gutter - 12), std::to_string(row + 1),
         {Font::Mono, withAlpha(theme().faint, 0.7F), Align::Right});
    std::string storage;
    codeLine(line.topLeft() + ImVec2(12, 2), legible(lines[static_cast<size_t>(row)], storage));
  });
  const float advance = imguiFont(Font::Mono)->GetCharAdvance(' ');
  endPane({gutter + margin + (advance * static_cast<float>(longest)),
           (rowHeight * static_cast<float>(lines.size())) + 12});
}

}  // namespace treejit::ui
