// Whether anyone is watching calls.
#pragma once

#include "function/recorder.h"

namespace treejit::bindings {

// Null unless an inspector is open, or `record()` was called.
extern Recorder* activeRecorder;

}  // namespace treejit::bindings
