#include "panels/trace_chooser.h"

#include <algorithm>
#include <vector>

#include "ui/scrolling.h"

namespace treejit::inspector {

void chooseTrace(ui::Rect& row, History& history) {
  std::vector<capture::TraceKey> keys;
  for (const auto& entry : history.activity().programs) keys.push_back(entry.first);
  auto position = std::lower_bound(keys.begin(), keys.end(), history.selection());
  if (position == keys.end() || *position != history.selection()) {
    position = keys.insert(position, history.selection());
  }
  const auto count = static_cast<int>(keys.size());
  const auto before = static_cast<int>(position - keys.begin());
  int current =
      std::clamp(before + (ui::typed(']') ? 1 : 0) - (ui::typed('[') ? 1 : 0), 0, count - 1);
  const auto label = [&](int index) { return history.traceName(keys[index]); };
  ui::chooser("traces", row.takeLeft(190), count, label, current);
  row.takeLeft(12);
  if (current != before) history.select(keys[current]);
}

}  // namespace treejit::inspector
