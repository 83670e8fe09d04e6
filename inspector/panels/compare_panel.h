// Two values, or a value and its specs, side by side.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "model/value_diff.h"
#include "panels/values.h"

namespace treejit::inspector {

class ComparePanel {
 public:
  void show(int left, int right) { sides_ = {left, right}; }
  void draw(ui::Rect area, const Values& values);

 private:
  void compare();
  void drawRows(ui::Rect area);

  std::array<int, 2> sides_{0, 1};
  std::array<std::shared_ptr<const Outline>, 2> compared_;
  ValueDiff diff_;
  // The rows of `diff_` that are not the same.
  std::vector<int> differing_;
  std::string problem_;
  // An index into the tabs: differences alone, or everything.
  int filter_ = 0;
  ui::ListState list_;
};

}  // namespace treejit::inspector
