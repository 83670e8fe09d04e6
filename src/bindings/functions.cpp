// The cold questions that web/function/cache.ts asks of a function's cache.
#include <emscripten/bind.h>
#include <emscripten/emscripten.h>

#include <string>
#include <utility>

#include "backend/cpu/interpreter.h"
#include "base/text.h"
#include "bindings/wasm_backend.h"
#include "bindings/wire.h"
#include "function/registry.h"

namespace treejit::bindings {
namespace {

Function* functionWith(double id) { return Registry::global().find(static_cast<int64_t>(id)); }

std::string explainFunction(double id) { return explain(*functionWith(id)); }
void clearFunction(double id) { functionWith(id)->clear(); }

// Gives a spec for each argument that is not static, a list of those of the graph's outputs, and
// a list of examples of the sizes among the results.
uintptr_t specsOfTrace(double id, int number) {
  const Trace& trace = *functionWith(id)->traceNumbered(number);
  // Names that the trace made up are left out.
  const auto userName = [&](const Dim& size) {
    const std::optional<int> symbol = size.asSymbol();
    const std::string name = symbol ? trace.symbolNames[*symbol] : "";
    return name == cat("n", symbol.value_or(0)) ? "" : name;
  };
  Reply reply;
  const auto addSpec = [&](DType dtype, std::span<const Dim> shape) {
    Spec spec{.dtype = dtype, .shape = std::vector<AxisSpec>()};
    for (const Dim& size : shape) {
      spec.shape->push_back(size.isConstant() ? AxisSpec{size, ""} : AxisSpec{{}, userName(size)});
    }
    reply.spec(spec);
  };
  std::span<const Dim> pattern = trace.pattern;
  for (const Leaf& leaf : trace.signature.leaves) {
    if (leaf.kind == Leaf::Kind::Static) continue;
    addSpec(leaf.spec.dtype, pattern.first(leaf.spec.shape->size()));
    pattern = pattern.subspan(leaf.spec.shape->size());
  }
  const Graph& graph = trace.code->graph;
  reply.add(graph.outputs.size());
  for (const NodeId output : graph.outputs) {
    addSpec(graph[output].type.dtype, graph.symbols().resolve(graph[output].type.shape));
  }
  reply.add(trace.code->resultSizes.size());
  for (const Dim& size : trace.code->resultSizes) reply.add(size.evaluate(trace.exampleSymbols()));
  return reply.address();
}

std::string printTrace(double id, int number, bool asKernels) {
  const Code& code = *functionWith(id)->traceNumbered(number)->code;
  return asKernels ? print(*code.plan) : print(code.graph);
}

}  // namespace

// Every first call needs these, and so does not wait for Embind to start.
extern "C" {

// Takes the options, the counts from before it was last forgotten, and any declared signature.
EMSCRIPTEN_KEEPALIVE double createFunction() {
  Request request;
  FunctionOptions options{.name = request.text(), .site = request.text()};
  options.dynamic = static_cast<Dynamic>(request.integer());
  options.compiles = request.integer() != 0;
  options.backend = options.compiles ? compileToWasm : cpu::interpret;
  options.maxTraces = request.integer();
  options.isInternal = request.integer() != 0;
  options.isKeyedByGraph = request.integer() != 0;
  Stats stats{.calls = request.longInteger(),
              .hits = request.longInteger(),
              .traces = request.longInteger(),
              .compiles = request.longInteger(),
              .evictions = request.longInteger()};
  if (request.hasMore()) options.declared = request.signature();
  Function& function = Registry::global().create(std::move(options));
  function.stats = stats;
  return static_cast<double>(function.id());
}

EMSCRIPTEN_KEEPALIVE bool isRemembered(double id) { return functionWith(id) != nullptr; }

// Takes a signature. Gives the number of the trace that serves it, or 0.
EMSCRIPTEN_KEEPALIVE int lookUp(double id) {
  const Trace* trace = functionWith(id)->find(Request().signature());
  return trace != nullptr ? trace->number : 0;
}

// Gives the counts, and the number of each cached trace.
EMSCRIPTEN_KEEPALIVE uintptr_t surveyFunction(double id) {
  const Function& function = *functionWith(id);
  const Stats& stats = function.stats;
  Reply reply;
  reply.add(stats.calls).add(stats.hits).add(stats.traces).add(stats.compiles).add(stats.evictions);
  reply.add(function.size());
  for (const auto& trace : function.history()) {
    if (trace->code) reply.add(trace->number);
  }
  return reply.address();
}

EMSCRIPTEN_KEEPALIVE uintptr_t takeWarnings() {
  return Reply().text(std::exchange(Registry::global().warnings, {})).address();
}

}  // extern "C"

EMSCRIPTEN_BINDINGS(functions) {
  emscripten::function("explainFunction", &explainFunction);
  emscripten::function("clearFunction", &clearFunction);
  emscripten::function("specsOfTrace", &specsOfTrace);
  emscripten::function("printTrace", &printTrace);
}

}  // namespace treejit::bindings
