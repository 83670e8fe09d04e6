#include "function/registry.h"

#include <utility>

#include "base/text.h"

namespace treejit {
namespace {

// Well above a loop that jits one function for each layer of a model.
constexpr int64_t suspiciousCreations = 100;
constexpr size_t mostCountedSites = 4096;

}  // namespace

Registry& Registry::global() {
  // Never destroyed, as functions in static storage may outlive any other.
  static Registry& registry = *new Registry();
  return registry;
}

Function& Registry::create(FunctionOptions options) {
  if (functions_.size() >= limits_.functions) {
    const Function* stalest = nullptr;
    for (const auto& [id, function] : functions_) {
      if (stalest != nullptr && std::cmp_greater(id, stalest->lastUse)) break;
      if (function->openTracings > 0) continue;
      if (stalest == nullptr || function->lastUse < stalest->lastUse) stalest = function.get();
    }
    if (stalest != nullptr) forget(stalest->id());
  }
  noteCreation(options);
  // An id is the time of creation, which lets searches for the stalest stop early.
  const auto id = static_cast<int64_t>(tick());
  auto function = std::make_unique<Function>(*this, id, std::move(options));
  function->lastUse = clock_;
  return *(functions_[id] = std::move(function));
}

void Registry::noteCreation(const FunctionOptions& options) {
  if (options.isInternal) return;
  if (creations_.size() >= mostCountedSites && !creations_.contains(options.site)) return;
  if (++creations_[options.site] != suspiciousCreations) return;
  warnings += cat("treejit: ", options.name, " was jitted anew ", suspiciousCreations, " times",
                  options.site.empty() ? "" : " at ", options.site,
                  ", and each copy traces and compiles again. Call jit once, outside the loop, and "
                  "pass what varies as arguments.\n");
}

Function* Registry::find(int64_t id) const {
  const auto found = functions_.find(id);
  return found == functions_.end() ? nullptr : found->second.get();
}

void Registry::forget(int64_t id) {
  if (Function* function = find(id)) function->clear();
  functions_.erase(id);
}

int64_t Registry::creationsAt(const std::string& site) const {
  const auto found = creations_.find(site);
  return found == creations_.end() ? 0 : found->second;
}

void Registry::admit(const Trace& trace) {
  ++traceCount_;
  bytes_ += trace.bytes;
}

void Registry::dismiss(const Trace& trace) {
  if (onRelease != nullptr) onRelease(trace);
  --traceCount_;
  bytes_ -= trace.bytes;
}

void Registry::trim(const Trace& keep) {
  while (traceCount_ > limits_.traces || bytes_ > limits_.bytes) {
    Function* owner = nullptr;
    Trace* stalest = nullptr;
    for (const auto& [id, function] : functions_) {
      if (stalest != nullptr && std::cmp_greater(id, stalest->lastUse)) break;
      Trace* trace = function->stalest();
      if (trace == nullptr || (stalest != nullptr && stalest->lastUse < trace->lastUse)) continue;
      owner = function.get();
      stalest = trace;
    }
    if (stalest == nullptr || stalest == &keep) return;
    owner->evict(*stalest);
  }
}

}  // namespace treejit
