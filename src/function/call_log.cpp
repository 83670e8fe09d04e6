#include "function/call_log.h"

#include "function/registry.h"

namespace treejit {
namespace {

template <class Entry>
void append(std::vector<Entry>& entries, const Entry& entry) {
  if (entries.size() == CallLog::capacity) {
    entries.erase(entries.begin(), entries.begin() + (CallLog::capacity / 2));
  }
  entries.push_back(entry);
}

}  // namespace

void CallLog::noteRun(const Registry& registry, Call call) {
  const Function* function = registry.find(call.function);
  if (function == nullptr) return;
  if (!function->options().isInternal) {
    append(calls_, call);
    if (Trace* trace = function->traceNumbered(call.trace)) {
      trace->timedRuns += 1;
      trace->runMs += call.durationMs;
    }
  }
  const double now = call.startMs + call.durationMs;
  if (now < nextSampleMs_) return;
  append(heap_, {now, heapBytes_()});
  nextSampleMs_ = now + 1 + (20 * (milliseconds() - now));
}

}  // namespace treejit
