// The traces that the host has open, innermost last. web/function/recorder.ts is their other half.
#pragma once

#include <memory>
#include <span>

#include "bindings/wire.h"
#include "function/tracing.h"

namespace treejit::bindings {

struct Recording {
  std::unique_ptr<Tracing> tracing;
  SizeTable sizes;

  [[nodiscard]] Graph& graph() const { return tracing->graph(); }
  // A node, then its weakness.
  Value value(Request& request) const;
  // Their count, then the node and type of each.
  uintptr_t reply(std::span<const Value> values);
};

Recording& innermostRecording();

}  // namespace treejit::bindings
