// Finishes the programs that src/bindings/activity.cpp exports, for web/inspector/activity.ts.
#include <emscripten/bind.h>

#include <string>
#include <vector>

#include "backend/wasm/listing.h"
#include "function/export_plan.h"
#include "kernel/plan_words.h"

namespace treejit {
namespace {

template <bool HasRelaxedSimd>
std::string listWasm(const kernel::Kernel& kernel) {
  return wasm::listKernel(kernel, {.relaxedSimd = HasRelaxedSimd});
}

std::string describePlan(const emscripten::val& words, const emscripten::val& symbols,
                         bool compiles, bool relaxedSimd) {
  const Listing listing = relaxedSimd ? listWasm<true> : listWasm<false>;
  const auto sizes = emscripten::convertJSArrayToNumberVector<double>(symbols);
  JsonWriter json;
  exportPlan(json.raw("", "{"),
             decodePlan(emscripten::convertJSArrayToNumberVector<uint32_t>(words)),
             std::vector<int64_t>(sizes.begin(), sizes.end()), compiles ? listing : nullptr);
  return json.close("}").finish();
}

}  // namespace

EMSCRIPTEN_BINDINGS(plans) { emscripten::function("describePlan", &describePlan); }

}  // namespace treejit
