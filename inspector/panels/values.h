// The values that are open, and the menu that panels choose one from.
#pragma once

#include <memory>
#include <vector>

#include "formats/outline.h"
#include "ui/scrolling.h"

namespace treejit::inspector {

using Values = std::vector<std::shared_ptr<const Outline>>;

inline void chooseValue(const char* id, ui::Rect area, const Values& values, int& current) {
  const auto name = [&](int index) { return values[index]->value().name; };
  ui::chooser(id, area, static_cast<int>(values.size()), name, current);
}

}  // namespace treejit::inspector
