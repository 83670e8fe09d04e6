// The way from a running program back to JavaScript.
#pragma once

#include "runtime/program.h"

namespace treejit::bindings {

// Hands each Host step to web/control/effects.ts, whose exceptions unwind the run.
const Host& javaScriptHost();

}  // namespace treejit::bindings
