#include "function/function.h"

#include <algorithm>

#include "base/text.h"
#include "function/registry.h"

namespace treejit {

int64_t Function::formOf(const Signature& signature) const {
  for (const auto& trace : history_) {
    if (trace->code && trace->signature.sameForm(signature)) return trace->form;
  }
  return 0;
}

Found Function::find(int64_t form, std::span<const int64_t> sizes) const {
  for (const auto& trace : history_) {
    if (trace->form != form || !trace->code) continue;
    std::optional<std::vector<int64_t>> symbols = trace->solve(sizes);
    if (!symbols || trace->failedGuard(*symbols) != nullptr) continue;
    const auto isEnough = [](uint8_t isExact, const Dim& size) {
      return isExact == 0 || size.isConstant();
    };
    if (std::ranges::equal(exactAxes(trace->signature, sizes), trace->pattern, isEnough)) {
      return {trace.get(), std::move(*symbols)};
    }
  }
  return {};
}

std::vector<uint8_t> Function::exactAxes(const Signature& form,
                                         std::span<const int64_t> sizes) const {
  constexpr int64_t longestShortAxis = 8;
  constexpr double leastLargeCount = 4096;
  // Small operands may make a large result together, as in an outer product.
  constexpr double leastLargeProduct = 1 << 17;
  double product = 1;
  std::vector<uint8_t> exact(sizes.size());
  if (!options_.isInternal) return exact;
  size_t next = 0;
  bool isLarge = false;
  for (const Leaf& leaf : form.leaves) {
    if (!leaf.spec.shape) continue;
    const bool isFirst = next == 0;
    double count = 1;
    for (const size_t end = next + leaf.spec.shape->size(); next < end; ++next) {
      count *= static_cast<double>(sizes[next]);
      exact[next] = leaf.isInput() && sizes[next] <= longestShortAxis ? 1 : 0;
    }
    if (leaf.isInput()) {
      product *= count;
      isLarge = isLarge || count >= leastLargeCount || product >= leastLargeProduct;
    }
    // Small batches that meet large weights gain nothing.
    if (isFirst && next > 0 && !isLarge) exact[0] = 0;
  }
  return isLarge ? exact : std::vector<uint8_t>(sizes.size());
}

Trace* Function::find(const Signature& signature) const {
  if (const auto sizes = signature.sizes()) return find(formOf(signature), *sizes).trace;
  for (const auto& trace : history_) {
    if (trace->code && trace->signature == signature) return trace.get();
  }
  return nullptr;
}

Trace* Function::traceNumbered(int number) const {
  for (const auto& trace : history_) {
    if (trace->code && trace->number == number) return trace.get();
  }
  return nullptr;
}

const std::shared_ptr<const Program>& Function::program(Trace& trace) {
  Code& code = *trace.code;
  if (!code.program) {
    const double start = milliseconds();
    code.program = std::make_shared<const Program>(code.plan, options_.backend);
    trace.compileMs += milliseconds() - start;
    if (options_.compiles) ++stats.compiles;
  }
  return code.program;
}

void Function::noteCall(Trace& trace) {
  ++stats.calls;
  if (awaitingCall_ == &trace) {
    awaitingCall_ = nullptr;
  } else {
    ++stats.hits;
    ++trace.hits;
  }
  lastUse = trace.lastUse = registry_->tick();
}

Trace& Function::insert(std::unique_ptr<Trace> trace, bool servesCall) {
  Trace& added = *trace;
  added.number = static_cast<int>(++stats.traces);
  added.callsBefore = stats.calls;
  lastUse = added.lastUse = registry_->tick();
  added.form = formOf(added.signature);
  if (added.form == 0) added.form = static_cast<int64_t>(added.lastUse);
  history_.push_back(std::move(trace));
  ++size_;
  if (servesCall) awaitingCall_ = &added;
  registry_->admit(added);
  if (size_ > options_.maxTraces) evict(*stalest());
  registry_->trim(added);
  return added;
}

Trace* Function::stalest() const {
  Trace* found = nullptr;
  for (const auto& trace : history_) {
    if (trace->code && (found == nullptr || trace->lastUse < found->lastUse)) found = trace.get();
  }
  return found;
}

void Function::release(Trace& trace) {
  registry_->dismiss(trace);
  trace.code.reset();
  --size_;
  if (awaitingCall_ == &trace) awaitingCall_ = nullptr;
}

void Function::evict(Trace& trace) {
  release(trace);
  ++stats.evictions;
  // The registry does not count history, so large signatures are not remembered.
  constexpr size_t largestRemembered = size_t{64} << 10U;
  const bool keeps = !options_.isInternal && trace.signature.footprint() <= largestRemembered;
  if (keeps && history_.size() - static_cast<size_t>(size_) <= historyLimit) return;
  history_.erase(std::ranges::find_if(
      history_, [&](const auto& each) { return keeps ? !each->code : each.get() == &trace; }));
}

void Function::clear() {
  for (const auto& trace : history_) {
    if (trace->code) release(*trace);
  }
  history_.clear();
}

std::string explain(const Function& function) {
  const Stats& stats = function.stats;
  std::string out = cat(function.options().name, ": ", counted(stats.calls, "call"), ", ",
                        counted(stats.traces, "trace"));
  if (stats.evictions > 0) out += cat(", ", stats.evictions, " evicted");
  const int64_t forgotten = stats.traces - std::ssize(function.history());
  if (forgotten > 0) out += cat("\n  (", counted(forgotten, "earlier trace"), " not shown)");
  std::string_view lastRemedy;
  for (const auto& trace : function.history()) {
    const std::string label = cat("  #", trace->number, " ");
    const std::string indent = "\n" + std::string(label.size(), ' ');
    const Reason& reason = trace->reason;
    out += cat("\n", label, join(reason.lines, indent, [](const auto& line) { return line; }));
    if (!reason.remedy.empty() && reason.remedy != lastRemedy) out += indent + reason.remedy;
    lastRemedy = reason.remedy;
  }
  return out;
}

}  // namespace treejit
