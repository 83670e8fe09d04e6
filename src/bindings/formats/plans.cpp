// Finishes the programs that src/bindings/activity.cpp exports, for web/inspector/activity.ts.
#include <emscripten/bind.h>

#include <string>
#include <vector>

#include "function/export_plan.h"
#include "kernel/plan_words.h"

namespace treejit {
namespace {

std::string describePlan(const emscripten::val& words, const emscripten::val& symbols,
                         bool compiles) {
  const auto sizes = emscripten::convertJSArrayToNumberVector<double>(symbols);
  JsonWriter json;
  exportPlan(json.raw("", "{"),
             decodePlan(emscripten::convertJSArrayToNumberVector<uint32_t>(words)),
             std::vector<int64_t>(sizes.begin(), sizes.end()), compiles ? nullptr : nullptr);
  return json.close("}").finish();
}

}  // namespace

EMSCRIPTEN_BINDINGS(plans) { emscripten::function("describePlan", &describePlan); }

}  // namespace treejit
