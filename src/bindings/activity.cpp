// The caches and the recorded calls, for web/inspector/.
#include "bindings/activity.h"

#include <emscripten/bind.h>
#include <malloc.h>

#include <string>

#include "bindings/wasm_backend.h"
#include "function/export.h"
#include "kernel/plan_words.h"

namespace treejit::bindings {

constinit CallLog* activeCallLog = nullptr;

namespace {

// What it holds outlasts the recording, so that it can still be captured.
CallLog& callLog() {
  static CallLog instance([]() -> size_t { return mallinfo().uordblks; });
  return instance;
}

void setRecording(bool isOn) { activeCallLog = isOn ? &callLog() : nullptr; }

double nextFunctionId() { return static_cast<double>(Registry::global().nextId()); }

// What `describePlan` in src/bindings/formats/plans.cpp takes.
void writePlanWords(JsonWriter& json, const Function& function, const Trace& trace) {
  json.raw("words", "[");
  for (const uint32_t word : encodePlan(*trace.code->plan)) json.integer("", word);
  json.close("]").raw("symbols", "[");
  for (const int64_t size : trace.exampleSymbols()) json.integer("", size);
  json.close("]").raw("compiles", function.options().compiles ? "true" : "false");
  json.raw("relaxedSimd", hasRelaxedSimd() ? "true" : "false");
}

std::string exportGlobalActivity(double firstFunction, double programsSinceMs) {
  return exportActivity(Registry::global(), {.firstFunction = static_cast<int64_t>(firstFunction),
                                             .callLog = &callLog(),
                                             .writePlan = writePlanWords,
                                             .programsSinceMs = programsSinceMs});
}

}  // namespace

EMSCRIPTEN_BINDINGS(activity) {
  emscripten::function("setRecording", &setRecording);
  emscripten::function("nextFunctionId", &nextFunctionId);
  emscripten::function("exportActivity", &exportGlobalActivity);
}

}  // namespace treejit::bindings
