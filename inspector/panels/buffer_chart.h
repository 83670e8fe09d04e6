// The selected plan's temporaries: steps from left to right, and arena addresses upwards.
#pragma once

#include "model/history.h"
#include "ui/rect.h"

namespace treejit::inspector {

void drawBufferChart(ui::Rect area, History& history);

}  // namespace treejit::inspector
