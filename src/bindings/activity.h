// Whether anyone is watching calls.
#pragma once

#include "function/call_log.h"

namespace treejit::bindings {

// Null unless an inspector is open, or `record()` was called.
extern constinit CallLog* activeCallLog;

}  // namespace treejit::bindings
