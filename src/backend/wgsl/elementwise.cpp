// One invocation for each position, with neighbours on the last axis.
#include <algorithm>
#include <utility>

#include "backend/wgsl/body_writer.h"
#include "backend/wgsl/launchers.h"

namespace treejit::wgsl {
namespace {

// Colliding plain stores must let the last position win. So each element that they reach gets a
// ticket, and the shader runs three times: to clear tickets, to claim them, and to store.
constexpr int phaseCount = 3;

std::string ticketedStores(const kernel::Kernel& kernel, BodyWriter& body,
                           std::span<const int> ticketed) {
  const std::vector<int>& stores = body.schedule().stores;
  std::string clear;
  std::string claim;
  std::string write;
  for (const int number : stores) {
    const kernel::Store& store = kernel.stores[number];
    if (store.accumulates) {
      write += body.store(number);
      continue;
    }
    const auto rank =
        std::ranges::find(ticketed, kernel.accesses[store.access].buffer) - ticketed.begin();
    const std::string element =
        cat(std::ssize(kernel.buffers) + rank, "(", body.address(store.access, store.offset));
    const std::string ticket = cat("position * ", stores.size(), "u + ", number, "u");
    clear += cat("store", element, ", 0u);\n");
    claim += cat("claim", element, ", ", ticket, ");\n");
    write +=
        cat("if (load", element, ") == ", ticket, ") {\n", indented(body.store(number)), "}\n");
  }
  return cat(body.computeOutsideRow(body.operandsOf(stores)), "if (u.phase == 0u) {\n",
             indented(clear), "} else if (u.phase == 1u) {\n", indented(claim), "} else {\n",
             indented(write), "}\n");
}

}  // namespace

Launcher compileElementwise(const kernel::Kernel& kernel, Library& library) {
  std::vector<Slot> slots = slotsOf(kernel);
  std::vector<int> ticketed;
  for (int buffer = 0; buffer < std::ssize(kernel.buffers); ++buffer) {
    if (kernel.kind != kernel::Kind::Scatter || !slots[buffer].stores) continue;
    ticketed.push_back(buffer);
    Slot tickets = updating(DType::UInt32);
    tickets.claims = true;
    tickets.weight = slots[buffer].weight;
    slots.push_back(tickets);
  }

  ShaderWriter shader(std::move(slots), {"count", "phase"}, kernel.parameterCount);
  BodyWriter body(kernel, shader);
  const std::string stores =
      ticketed.empty() ? body.finalStores() : ticketedStores(kernel, body, ticketed);
  const Pass pass = shader.finish(
      library, cat(oneInvocationEach, body.positions(0, kernel.parallelCount, "position"), stores));

  return [pass, ticketed, axes = kernel.parallelCount](Recorder& recorder, const Call& call) {
    std::vector<Place> places = call.buffers;
    for (const int buffer : ticketed) {
      places.push_back(recorder.take(4 * places[buffer].bytes / byteSize(pass.elements[buffer])));
    }
    for (int phase = 0; phase < (ticketed.empty() ? 1 : phaseCount); ++phase) {
      recorder.dispatchEach(pass, places, call.positions(0, axes), {phase}, call.parameters);
    }
    for (const Place& tickets : std::span(places).last(ticketed.size())) recorder.give(tickets);
  };
}

}  // namespace treejit::wgsl
