#include "ui/widgets.h"

#include <imgui_stdlib.h>

#include <algorithm>
#include <cmath>

namespace treejit::ui {
namespace {

bool shortcutsAreOn() {
  return !ImGui::GetIO().WantTextInput && !ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopup);
}

bool commandPressed(ImGuiKey key) {
  const ImGuiIO& io = ImGui::GetIO();
  return (io.KeyCtrl || io.KeySuper) && shortcutsAreOn() && ImGui::IsKeyPressed(key, false);
}

void magnifier(ImVec2 center) {
  ImDrawList& canvas = *ImGui::GetWindowDrawList();
  canvas.AddCircle(center - ImVec2(1, 1), 4.5F, theme().faint, 0, 1.4F);
  canvas.AddLine(center + ImVec2(2, 2), center + ImVec2(5, 5), theme().faint, 1.4F);
}

// Returns where the divider lies between `start` and `end`.
float divider(std::string_view id, Rect area, bool isVertical, float& share) {
  const float start = isVertical ? area.left : area.top;
  const float length = std::max(1.0F, isVertical ? area.width() : area.height());
  const float at = std::round(start + (length * share));
  const Rect line = isVertical ? Rect{at, area.top, at + 1, area.bottom}
                               : Rect{area.left, at, area.right, at + 1};
  const Pointer pointer = interact(id, isVertical ? line.inset(-4, 0) : line.inset(0, -4));
  if (pointer.holds) {
    const ImVec2 mouse = ImGui::GetMousePos();
    share = std::clamp(((isVertical ? mouse.x : mouse.y) - start) / length, 0.12F, 0.88F);
  }
  const bool isActive = pointer.hovers || pointer.holds;
  if (isActive) {
    ImGui::SetMouseCursor(isVertical ? ImGuiMouseCursor_ResizeEW : ImGuiMouseCursor_ResizeNS);
  }
  fill(line, isActive ? theme().accent : theme().border);
  return at - start;
}

}  // namespace

Pointer interact(std::string_view id, Rect area) {
  if (area.width() < 1 || area.height() < 1) return {};
  ImGui::SetCursorScreenPos(area.topLeft());
  ImGui::PushID(id.data(), id.data() + id.size());
  const bool released = ImGui::InvisibleButton("area", area.size());
  ImGui::PopID();
  const bool hovers = ImGui::IsItemHovered();
  return {.hovers = hovers,
          .clicked = released && ImGui::GetIO().MouseDragMaxDistanceSqr[0] < 25,
          .doubleClicked = hovers && ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left),
          .holds = ImGui::IsItemActive()};
}

bool pressed(ImGuiKey key) { return shortcutsAreOn() && ImGui::IsKeyPressed(key); }

bool typed(char character) {
  return shortcutsAreOn() &&
         ImGui::GetIO().InputQueueCharacters.contains(static_cast<ImWchar>(character));
}

bool copyRequested() { return commandPressed(ImGuiKey_C); }

void copy(const std::string& text) {
  ImGui::SetClipboardText(text.c_str());
  statusNote() = "Copied " + text.substr(0, text.find('\n'));
}

std::string& statusNote() {
  static std::string note;
  return note;
}

bool& anotherFrameIsWanted() {
  static bool isWanted = false;
  return isWanted;
}

bool button(Rect& row, std::string_view label) {
  const Rect area = row.takeRight(textWidth(label, Font::Small) + 22).withHeight(controlHeight);
  row.takeRight(6);
  const Pointer pointer = interact(label, area);
  if (pointer.hovers) ImGui::SetMouseCursor(ImGuiMouseCursor_Hand);
  if (pointer.hovers) fill(area, theme().raised, cornerRadius);
  outline(area, theme().border, cornerRadius);
  text(area, label, {Font::Small, pointer.hovers ? theme().text : theme().muted, Align::Center});
  return pointer.clicked;
}

bool tabs(Rect& row, std::span<const std::string_view> labels, int& current) {
  const int before = current;
  for (int index = 0; const std::string_view label : labels) {
    Rect area = row.takeLeft(textWidth(label, Font::Body) + 20);
    const Pointer pointer = interact(label, area);
    if (pointer.hovers) ImGui::SetMouseCursor(ImGuiMouseCursor_Hand);
    if (pointer.clicked) current = index;
    const bool isCurrent = index++ == before;
    text(area, label,
         {Font::Body, isCurrent || pointer.hovers ? theme().text : theme().faint, Align::Center});
    if (isCurrent) fill(area.takeBottom(2).inset(10, 0), theme().accent, 1);
  }
  return current != before;
}

bool searchField(Rect area, std::string_view hint, std::string& query) {
  area = area.withHeight(controlHeight);
  const Rect frame = area;
  fill(frame, theme().panel, cornerRadius);
  magnifier(area.takeLeft(28).center());
  // Focus comes a frame late, so that the slash is not typed into the field.
  ImGuiStorage& storage = *ImGui::GetStateStorage();
  const ImGuiID wantsFocus = ImGui::GetID("wants focus");
  ImGui::SetCursorScreenPos(area.topLeft());
  if (storage.GetBool(wantsFocus) || commandPressed(ImGuiKey_F)) ImGui::SetKeyboardFocusHere();
  storage.SetBool(wantsFocus, typed('/'));

  ImGui::SetNextItemWidth(std::max(1.0F, area.width() - 8));
  ImGui::PushStyleVar(ImGuiStyleVar_FramePadding,
                      ImVec2(0, (controlHeight - ImGui::GetFontSize()) / 2));
  const bool changed = ImGui::InputText("##query", &query, ImGuiInputTextFlags_EscapeClearsAll);
  ImGui::PopStyleVar();
  const bool isActive = ImGui::IsItemActive();
  // Asks for the glyphs, as ImGui draws this text itself.
  textWidth(query, Font::Body);
  if (query.empty()) text(area.inset(1, 0), hint, {Font::Body, theme().faint});
  outline(frame, isActive ? theme().accent : theme().border, cornerRadius);
  if (isActive && ImGui::IsKeyPressed(ImGuiKey_DownArrow)) ImGui::SetWindowFocus(nullptr);
  return changed;
}

bool slider(std::string_view id, Rect area, int64_t& value, int64_t count) {
  const int64_t before = value;
  const Pointer pointer = interact(id, area);
  Rect track = area.inset(7, 0).withHeight(4);
  const auto last = static_cast<double>(std::max<int64_t>(1, count - 1));
  if (pointer.holds) {
    const float share = (ImGui::GetMousePos().x - track.left) / std::max(1.0F, track.width());
    value = std::clamp<int64_t>(std::llround(share * last), 0, count - 1);
  }
  fill(track, theme().raised, 2);
  const Rect passed = track.takeLeft(track.width() * static_cast<float>(value / last));
  fill(passed, theme().accent, 2);
  dot({passed.right, track.center().y}, pointer.hovers || pointer.holds ? 7 : 6, theme().accent);
  return value != before;
}

void tooltip(std::string_view title, std::string_view detail) {
  constexpr float lineHeight = 19;
  constexpr float maxWidth = 420;
  const auto lines = wrap(detail, Font::Small, maxWidth);
  float width = std::min(maxWidth, textWidth(title, Font::Mono));
  for (const auto line : lines) width = std::max(width, textWidth(line, Font::Small));
  const ImVec2 size(width + 20, (lineHeight * static_cast<float>(1 + lines.size())) + 12);
  ImGui::SetNextWindowSize(size);
  if (!ImGui::BeginTooltip()) return;
  Rect area = Rect::sized(ImGui::GetWindowPos(), size).inset(10, 6);
  text(area.takeTop(lineHeight), title, {Font::Mono});
  for (const auto line : lines) text(area.takeTop(lineHeight), line, {Font::Small, theme().muted});
  ImGui::EndTooltip();
}

void emptyState(Rect area, std::string_view title, std::string_view advice) {
  const auto lines = wrap(advice, Font::Body, std::min(400.0F, area.width() - (2 * margin)));
  area = area.inset(margin, 0).withHeight(30 + (21 * static_cast<float>(lines.size())));
  text(area.takeTop(30), title, {Font::Strong, theme().muted, Align::Center});
  for (const auto line : lines) {
    text(area.takeTop(21), line, {Font::Body, theme().faint, Align::Center});
  }
}

Panes splitColumns(std::string_view id, Rect area, float& share) {
  const Rect first = area.takeLeft(divider(id, area, true, share));
  area.takeLeft(1);
  return {first, area};
}

Panes splitRows(std::string_view id, Rect area, float& share) {
  const Rect first = area.takeTop(divider(id, area, false, share));
  area.takeTop(1);
  return {first, area};
}

}  // namespace treejit::ui
