// Panes that scroll. Lists draw only the rows in view, so their length costs nothing.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "ui/widgets.h"

namespace treejit::ui {

// A column of blocks, laid out from the top while the object lives.
class Page {
 public:
  Page(const char* id, Rect area);
  Page(const Page&) = delete;
  Page& operator=(const Page&) = delete;
  ~Page();

  Rect next(float height);
  [[nodiscard]] float width() const { return free_.width(); }
  void heading(std::string_view title);
  void paragraph(std::string_view content, TextStyle style = {});
  // A tinted box with a title.
  void callout(std::string_view title, std::string_view content, Color color);

 private:
  Rect free_;
};

struct ListState {
  int selected = -1;
  // Scrolls to the selected row in the next frame.
  bool reveal = false;
  // As last drawn, so that a header can line up with the rows.
  float scrollbarWidth = 0;

  void select(int row) {
    selected = row;
    reveal = true;
  }
};

struct ListOptions {
  int count = 0;
  float rowHeight = 26;
  // Whether the up and down arrows, Page Up, Page Down, Home and End move the selection.
  bool takesKeys = true;
  bool takesWheel = true;
};

using DrawRow = std::function<void(int row, Rect area, const Pointer& pointer)>;

// Returns whether the user changed the selection.
bool list(const char* id, Rect area, ListState& state, ListOptions options, const DrawRow& drawRow);

// A button that opens a menu of `count` labels. Returns whether `current` changed.
bool chooser(const char* id, Rect area, int count, const std::function<std::string(int)>& label,
             int& current);

// Numbered lines of code, with numbers, names of values and comments in colours of their own.
void codeView(const char* id, Rect area, std::string_view code);

}  // namespace treejit::ui
