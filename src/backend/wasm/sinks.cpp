#include "backend/wasm/sinks.h"

#include <algorithm>

namespace treejit::wasm {

using kernel::ValueId;

std::vector<Sink> sinksOf(const kernel::Kernel& kernel, const Bundles& bundles,
                          const std::vector<int>& stores) {
  std::vector<Sink> sinks;
  for (const int number : stores) {
    const kernel::Store& store = kernel.stores[number];
    ValueId after = std::max(store.value, store.offset);
    for (const int member : bundles.ofStore[number])
      after = std::max(after, kernel.stores[member].value);
    if (kernel.kind == kernel::Kind::Scatter) after = static_cast<ValueId>(kernel.body.size());
    sinks.push_back({after, Sink::Kind::Store, number});
  }
  return sinks;
}

void emitValues(Body& body, const std::vector<ValueId>& values, int depth, std::vector<Sink> sinks,
                std::span<Accumulator> accumulators) {
  // Ties keep the order of the kernel's stores.
  const auto isLater = [](const Sink& left, const Sink& right) {
    return left.after != right.after ? left.after > right.after : left.number > right.number;
  };
  std::ranges::make_heap(sinks, isLater);
  const auto drainBefore = [&](ValueId limit) {
    for (; !sinks.empty() && sinks.front().after < limit; sinks.pop_back()) {
      const Sink sink = sinks.front();
      std::ranges::pop_heap(sinks, isLater);
      if (sink.kind == Sink::Kind::Store) body.store(sink.number);
      if (sink.kind == Sink::Kind::Load) body.compute(sink.number);
      if (sink.kind == Sink::Kind::Keep) body.keep(sink.after);
      if (sink.kind == Sink::Kind::Accumulate) {
        accumulators[sink.number].add(body[sink.after], body.lanes());
      }
    }
  };
  for (const ValueId value : values) {
    if (body.depthOf(value) != depth) continue;
    drainBefore(value);
    const ValueId reader = body.firstReaderOfLoad(value);
    if (reader == kernel::noValue) {
      body.compute(value);
      continue;
    }
    // Engines keep the order that they are given, and spill what is loaded too early.
    sinks.push_back({reader - 1, Sink::Kind::Load, value});
    std::ranges::push_heap(sinks, isLater);
  }
  drainBefore(INT32_MAX);
}

}  // namespace treejit::wasm
