// The steps of the transforms, on the open trace, for web/transform/steps.ts. Each takes lists of
// values and gives one.
#include <emscripten/emscripten.h>

#include <utility>

#include "base/error.h"
#include "bindings/recording.h"
#include "function/graph_bytes.h"
#include "ops/markers.h"
#include "transform/batching.h"
#include "transform/derivatives.h"
#include "transform/region.h"

namespace treejit::bindings {
namespace {

// The numbering is shared with JavaScript.
enum class TransformStep : uint8_t {
  Watch,
  StopGradient,
  Gradient,
  Pullback,
  Pushforward,
  Jacobian,
  Elements,
  OverBatch,
  Replay,
};

using Values = std::vector<Value>;

std::vector<int64_t> readIntegers(Request& request) {
  std::vector<int64_t> integers(static_cast<size_t>(request.integer()));
  for (int64_t& integer : integers) integer = request.longInteger();
  return integers;
}

Values apply(TransformStep step, Recording& recording, Request& request) {
  Values first = recording.values(request);
  const Values second = recording.values(request);
  const Values third = recording.values(request);
  const std::vector<int64_t> integers = readIntegers(request);
  switch (step) {
    case TransformStep::Watch:
      for (Value& value : first) value = ops::watch(value);
      return first;
    case TransformStep::StopGradient:
      for (Value& value : first) value = ops::stopGradient(value);
      return first;
    case TransformStep::Gradient: return gradient(first[0], second);
    case TransformStep::Pullback: return pullback(first, second, third);
    case TransformStep::Pushforward: return pushforward(first, second, third);
    case TransformStep::Jacobian: return jacobian(first[0], second);
    case TransformStep::Elements:
      for (size_t index = 0; index < first.size(); ++index) {
        first[index] = elementOf(first[index], integers[index]);
      }
      return first;
    case TransformStep::OverBatch: {
      const std::span axes(integers);
      return overBatch(first, axes.first(first.size()), second, third, axes.subspan(first.size()));
    }
    case TransformStep::Replay: {
      Graph& graph = recording.graph();
      const std::string bytes(integers.begin(), integers.end());
      return inlineRegion(graph, decodeGraph(bytes, graph.sharedSymbols()), first, Effects::Drop);
    }
  }
  failInvariant("a transform step is known");
}

}  // namespace

extern "C" {

// Takes three lists of values and one of integers.
EMSCRIPTEN_KEEPALIVE uintptr_t applyTransformStep(int step) {
  Recording& recording = innermostRecording();
  recording.graph().symbols().setCause("a transform");
  Request request;
  return recording.reply(apply(static_cast<TransformStep>(step), recording, request));
}

// Takes a list of values. Gives the bytes of the graph so far, with those as its outputs.
EMSCRIPTEN_KEEPALIVE uintptr_t encodeOpenGraph() {
  Recording& recording = innermostRecording();
  Graph& graph = recording.graph();
  Request request;
  for (const Value& value : recording.values(request)) graph.outputs.push_back(value.id);
  const std::string bytes = encodeGraph(graph);
  graph.outputs.clear();
  Reply reply;
  reply.add(bytes.size());
  for (const char byte : bytes) reply.add(byte);
  return reply.address();
}

}  // extern "C"

}  // namespace treejit::bindings
