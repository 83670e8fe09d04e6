// The menu of compiled traces, shared by the panels that show one.
#pragma once

#include "model/history.h"
#include "ui/rect.h"

namespace treejit::inspector {

// Takes its place from the left of `row`. The keys [ and ] step through it.
void chooseTrace(ui::Rect& row, History& history);

}  // namespace treejit::inspector
