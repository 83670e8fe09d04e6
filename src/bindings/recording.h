// The traces that the host has open, innermost last. web/function/recorder.ts is their other half.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "bindings/wire.h"
#include "function/tracing.h"
#include "transform/control.h"

namespace treejit::bindings {

struct Recording {
  std::unique_ptr<Tracing> tracing;
  SizeTable sizes;
  int opCalls = 0;
  // The host names these by position.
  std::vector<LoopStaging> loops;
  std::vector<BranchStaging> branches;

  [[nodiscard]] Graph& graph() const { return tracing->graph(); }
  // A node, then its weakness.
  Value value(Request& request) const;
  // Their count, then each value.
  std::vector<Value> values(Request& request) const;
  // Their count, then the node and type of each.
  uintptr_t reply(std::span<const Value> values);
};

Recording& innermostRecording();

}  // namespace treejit::bindings
