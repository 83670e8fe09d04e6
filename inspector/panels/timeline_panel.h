// Traces, compiles, calls and heap use over time, above one plan's buffer lifetimes.
#pragma once

#include "model/history.h"
#include "ui/widgets.h"

namespace treejit::inspector {

// The milliseconds in view.
struct TimeSpan {
  double start = 0;
  double length = 1;
};

class TimelinePanel {
 public:
  void draw(ui::Rect area, History& history);

 private:
  void drawTime(ui::Rect area, History& history);
  void navigate(ui::Rect track, TimeSpan whole);

  TimeSpan view_;
  bool showsAll_ = true;
  float timeShare_ = 0.45F;
};

}  // namespace treejit::inspector
