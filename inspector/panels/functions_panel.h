// Each function's cache: its traces, and why each one was needed.
#pragma once

#include <vector>

#include "model/history.h"
#include "ui/scrolling.h"

namespace treejit::inspector {

class FunctionsPanel {
 public:
  void draw(ui::Rect area, History& history);

 private:
  void drawFunctions(ui::Rect area, History& history);
  void drawTraces(ui::Rect area, History& history, const capture::Function& function);
  void drawTrace(ui::Rect area, const History& history, const capture::Trace& trace);

  float functionsShare_ = 0.22F;
  float tracesShare_ = 0.26F;
  ui::ListState functions_;
  ui::ListState traces_;
  // Of the trace that `signatureOf_` and `signatureStart_` identify.
  std::vector<SignatureChange> signature_;
  capture::TraceKey signatureOf_;
  double signatureStart_ = -1;
};

}  // namespace treejit::inspector
