// Loops, branches and host calls on the open trace, for web/control/regions.ts and effects.ts.
#include "bindings/control.h"

#include <emscripten/emscripten.h>

#include "base/text.h"
#include "bindings/recording.h"

// clang-format off
EM_JS(void, serveHostStep, (int callback, const void* tensors, const void* shapes), {
  Module["serveHostStep"](callback, tensors, shapes);
});
// clang-format on

namespace treejit::bindings {

const Host& javaScriptHost() {
  static const Host host = [](int callback, std::span<std::byte* const> tensors,
                              std::span<const int64_t> shapes) {
    serveHostStep(callback, static_cast<const void*>(tensors.data()), shapes.data());
  };
  return host;
}

extern "C" {

EMSCRIPTEN_KEEPALIVE size_t beginLoop() {
  Recording& recording = innermostRecording();
  recording.loops.emplace_back(recording.graph());
  return recording.loops.size() - 1;
}

EMSCRIPTEN_KEEPALIVE void restartLoop(size_t number) {
  innermostRecording().loops[number].restart();
}

EMSCRIPTEN_KEEPALIVE size_t beginBranch() {
  Recording& recording = innermostRecording();
  recording.branches.emplace_back(recording.graph());
  return recording.branches.size() - 1;
}

// Gives a new local size.
EMSCRIPTEN_KEEPALIVE uintptr_t addLocalSize() {
  Recording& recording = innermostRecording();
  Symbols& symbols = recording.graph().symbols();
  return Reply(&recording.sizes).size(symbols.addLocal(cat("n", symbols.names().size()))).address();
}

// Takes initial states, or sequences. Gives what stands for each within a turn.
EMSCRIPTEN_KEEPALIVE uintptr_t enterLoop(size_t number, bool areSequences) {
  Recording& recording = innermostRecording();
  LoopStaging& loop = recording.loops[number];
  Request request;
  std::vector<Value> values = recording.values(request);
  for (Value& value : values) value = areSequences ? loop.element(value) : loop.carry(value);
  return recording.reply(values);
}

// Takes the next carries, the values to stack, and a scan's length or else the local sizes.
EMSCRIPTEN_KEEPALIVE uintptr_t closeLoop(size_t number, bool isScan, bool backwards) {
  Recording& recording = innermostRecording();
  Symbols& symbols = recording.graph().symbols();
  symbols.setCause("a loop");
  Request request(&recording.sizes);
  const std::vector<Value> nexts = recording.values(request);
  const std::vector<Value> stacked = recording.values(request);
  LoopStaging& loop = recording.loops[number];
  if (!isScan) {
    std::vector<int64_t> locals;
    while (request.hasMore()) locals.push_back(request.size().asSymbol().value_or(-1));
    return recording.reply(loop.closeWhile(nexts, locals));
  }
  // A range may end before it starts.
  const Dim count = request.size();
  const Dim length = symbols.atMost(0, count) ? count : 0;
  return recording.reply(loop.closeScan(nexts, stacked, length, backwards));
}

// Takes the test, and the results of each side.
EMSCRIPTEN_KEEPALIVE uintptr_t closeBranch(size_t number) {
  Recording& recording = innermostRecording();
  recording.graph().symbols().setCause("cond");
  Request request;
  const Value test = recording.values(request)[0];
  const std::vector<Value> onTrue = recording.values(request);
  return recording.reply(recording.branches[number].close(test, onTrue, recording.values(request)));
}

// Takes the token and the operands as one list, and the type of each result.
EMSCRIPTEN_KEEPALIVE uintptr_t addHostCall(int callback) {
  Recording& recording = innermostRecording();
  Request request(&recording.sizes);
  const std::vector<Value> operands = recording.values(request);
  std::vector<TensorType> results;
  while (request.hasMore()) results.push_back(request.type());
  return recording.reply(callHost(callback, operands[0], std::span(operands).subspan(1), results));
}

}  // extern "C"

}  // namespace treejit::bindings
