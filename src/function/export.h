// The caches as the JSON that formats/activity.h reads.
#pragma once

#include <cstdint>
#include <string>

#include "function/call_log.h"
#include "function/json_writer.h"
#include "function/registry.h"

namespace treejit {

struct ExportOptions {
  // Functions with smaller ids are left out.
  int64_t firstFunction = 0;
  // Null if nothing was recorded.
  const CallLog* callLog = nullptr;
  // Adds a cached trace's plan to its program, as `exportPlan` does. It must be set.
  void (*writePlan)(JsonWriter& json, const Function& function, const Trace& trace) = nullptr;
  // Programs of traces that began before this time are left out: a live viewer has them already.
  double programsSinceMs = 0;
};

std::string exportActivity(const Registry& registry, const ExportOptions& options);

}  // namespace treejit
