// The warm path: programs bound to sizes, in numbered slots that the host remembers.
//
// The host may use a slot while `slotSerials()[slot]` is still the serial that it was given, so
// eviction needs no message to it.
#include <emscripten/emscripten.h>

#include <array>
#include <memory>
#include <vector>

#include "bindings/activity.h"
#include "bindings/control.h"
#include "bindings/wire.h"
#include "function/registry.h"
#include "kernel/plan_words.h"

namespace treejit::bindings {
namespace {

constexpr size_t slotCount = 8192;
// In steps of plans, each of which takes about a hundred bytes when bound.
constexpr size_t mostBoundSteps = size_t{1} << 18U;

struct Slot {
  Function* function = nullptr;
  Trace* trace = nullptr;
  std::shared_ptr<BoundProgram> program;
  std::vector<int64_t> symbols;
};

constinit std::vector<Slot> slots;
constinit std::array<int32_t, slotCount> serials{};
constinit size_t nextSlot = 0;
constinit size_t boundSteps = 0;
constinit int32_t lastSerial = 0;

void vacate(size_t index) {
  if (slots[index].trace == nullptr) return;
  boundSteps -= slots[index].trace->code->plan->steps.size();
  slots[index] = {};
  serials[index] = 0;
}

void vacateSlotsOf(const Trace& trace) {
  for (size_t index = 0; index < slots.size(); ++index) {
    if (slots[index].trace == &trace) vacate(index);
  }
}

// Slots are reused in turn. A busy one that loses its turn is bound again in microseconds.
size_t occupy(Slot slot) {
  Registry::global().onRelease = vacateSlotsOf;
  const size_t index = nextSlot;
  if (index == slots.size()) slots.emplace_back();
  nextSlot = (nextSlot + 1) % slotCount;
  vacate(index);
  for (size_t age = 1; boundSteps > mostBoundSteps; ++age) vacate((index + age) % slots.size());
  boundSteps += slot.trace->code->plan->steps.size();
  slots[index] = std::move(slot);
  // Serials stay small enough for every engine to keep them unboxed.
  lastSerial = (lastSerial % (1 << 29)) + 1;
  serials[index] = lastSerial;
  return index;
}

}  // namespace

extern "C" {

EMSCRIPTEN_KEEPALIVE const int32_t* slotSerials() { return serials.data(); }

// Takes the call's sizes. Gives 0 unless a cached trace serves them, else: the trace's number, the
// slot, its serial, the bytes of workspace, the count of inputs, each output of the graph as its
// place among the addresses and its type, and each size among the results.
EMSCRIPTEN_KEEPALIVE uintptr_t bindCall(double functionId, double form) {
  Function* function = Registry::global().find(static_cast<int64_t>(functionId));
  if (function == nullptr) return 0;
  std::vector<int64_t> sizes;
  for (Request request; request.hasMore();) sizes.push_back(request.longInteger());
  const auto [trace, symbols] = function->find(static_cast<int64_t>(form), sizes);
  if (trace == nullptr) return 0;

  auto program = std::make_shared<BoundProgram>(function->program(*trace), symbols);
  const size_t workspaceBytes = program->workspaceBytes();
  const size_t slot = occupy({function, trace, std::move(program), symbols});
  const Code& code = *trace->code;
  Reply reply;
  reply.add(trace->number).add(slot).add(serials[slot]).add(workspaceBytes);
  reply.add(code.plan->inputCount).add(code.graph.outputs.size());
  for (size_t result = 0; result < code.graph.outputs.size(); ++result) {
    const TensorType& type = code.graph[code.graph.outputs[result]].type;
    reply.add(code.plan->results[result]).add(type.dtype).add(type.rank());
    for (const Dim& dim : type.shape) reply.add(dim.evaluate(symbols));
  }
  for (const Dim& size : code.resultSizes) reply.add(size.evaluate(symbols));
  return reply.address();
}

EMSCRIPTEN_KEEPALIVE void runSlot(size_t index, std::byte* const* tensors, std::byte* workspace) {
  const Slot& slot = slots[index];
  slot.function->noteCall(*slot.trace);
  // A host callback may evict the slot while it runs.
  const std::shared_ptr<BoundProgram> program = slot.program;
  if (activeCallLog == nullptr) return program->run(tensors, workspace, &javaScriptHost());
  CallLog::Call call{slot.function->id(), slot.trace->number, milliseconds()};
  program->run(tensors, workspace, &javaScriptHost());
  call.durationMs = milliseconds() - call.startMs;
  if (activeCallLog != nullptr) activeCallLog->noteRun(Registry::global(), call);
}

// The rest are for a GPU, which runs a slot's plan in the CPU's place.
EMSCRIPTEN_KEEPALIVE uintptr_t planOfSlot(size_t index) {
  const std::vector<uint32_t> words = encodePlan(*slots[index].trace->code->plan);
  Reply reply;
  reply.add(words.size());
  for (const uint32_t word : words) reply.add(word);
  return reply.address();
}

EMSCRIPTEN_KEEPALIVE uintptr_t symbolsOfSlot(size_t index) {
  Reply reply;
  reply.add(slots[index].symbols.size());
  for (const int64_t size : slots[index].symbols) reply.add(size);
  return reply.address();
}

EMSCRIPTEN_KEEPALIVE void noteCallOfSlot(size_t index) {
  slots[index].function->noteCall(*slots[index].trace);
}

}  // extern "C"

}  // namespace treejit::bindings
