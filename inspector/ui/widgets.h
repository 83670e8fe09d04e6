// Controls. An `id` only tells controls of one window apart: it is never shown.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "ui/draw.h"

namespace treejit::ui {

constexpr float controlHeight = 28;
constexpr float toolbarHeight = 44;
constexpr float margin = 14;

struct Pointer {
  bool hovers = false;
  // Released without having been dragged.
  bool clicked = false;
  bool doubleClicked = false;
  bool holds = false;
};

Pointer interact(std::string_view id, Rect area);

// Shortcuts, which are all off while a text field or a menu has the keyboard.
bool pressed(ImGuiKey key);
bool typed(char character);
bool copyRequested();

// Puts text on the clipboard, and says so in the status bar until the next key or click.
void copy(const std::string& text);
std::string& statusNote();

// Set by a panel that has work left for the next frame.
bool& anotherFrameIsWanted();

// Takes its place from the right of `row`.
bool button(Rect& row, std::string_view label);
// Underlined tabs, taken from the left of `row`. Returns whether `current` changed.
bool tabs(Rect& row, std::span<const std::string_view> labels, int& current);
// Takes the keyboard on "/" and Ctrl+F, and leaves it on Enter or the down arrow.
bool searchField(Rect area, std::string_view hint, std::string& query);
bool slider(std::string_view id, Rect area, int64_t& value, int64_t count);

void tooltip(std::string_view title, std::string_view detail = {});
void emptyState(Rect area, std::string_view title, std::string_view advice);

// Two panes with a divider that can be dragged. `share` is the first one's part of the whole.
struct Panes {
  Rect first;
  Rect second;
};
Panes splitColumns(std::string_view id, Rect area, float& share);
Panes splitRows(std::string_view id, Rect area, float& share);

}  // namespace treejit::ui
