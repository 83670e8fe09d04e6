// The trace cache of one function. It never calls the function: a host looks a call up with `find`
// and, on a miss, drives a `Tracing` (function/tracing.h).
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "function/trace.h"

namespace treejit {

class Registry;

// Which sizes a trace leaves symbolic.
enum class Dynamic : uint8_t {
  Auto,   // Those that have changed.
  Batch,  // Those, and axis 0 of every tensor.
  Never,
};

struct FunctionOptions {
  std::string name;
  // Where the function was jitted.
  std::string site;
  Dynamic dynamic = Dynamic::Auto;
  // If given, other calls are refused, and it alone says which sizes are symbolic.
  std::optional<Signature> declared;
  Backend backend = nullptr;
  // Whether the back end generates code, which is what `Stats::compiles` counts.
  bool compiles = true;
  int maxTraces = 64;
  // The cache of an eager op: it gives no reasons or warnings, and reports leave it out.
  bool isInternal = false;
  // For code that is traced on every call and takes no arguments, such as an eager `grad`: a trace
  // is told from others by its graph, and an equal one is not compiled again.
  bool isKeyedByGraph = false;
};

struct Stats {
  int64_t calls = 0;
  int64_t hits = 0;
  int64_t traces = 0;
  int64_t compiles = 0;
  int64_t evictions = 0;
};

// A cached trace that serves a call, and the values of its symbols there.
struct Found {
  Trace* trace = nullptr;
  std::vector<int64_t> symbols;
};

class Function {
 public:
  // The most evicted traces that are remembered.
  static constexpr size_t historyLimit = 32;

  Function(Registry& registry, int64_t id, FunctionOptions options)
      : registry_(&registry), id_(id), options_(std::move(options)) {}

  // The number of this signature's form, or 0 if no cached trace has it.
  [[nodiscard]] int64_t formOf(const Signature& signature) const;
  [[nodiscard]] Found find(int64_t form, std::span<const int64_t> sizes) const;
  // Also takes specs with open sizes, which only a trace made from the same specs serves.
  [[nodiscard]] Trace* find(const Signature& signature) const;
  // Which of a call's sizes its trace must have exactly. An eager op has met sizes of every kind,
  // but its loops over large tensors are fast along a short axis only if they know its length.
  [[nodiscard]] std::vector<uint8_t> exactAxes(const Signature& form,
                                               std::span<const int64_t> sizes) const;
  // Null unless it is cached.
  [[nodiscard]] Trace* traceNumbered(int number) const;

  // Has the back end prepare the trace's kernels the first time.
  const std::shared_ptr<const Program>& program(Trace& trace);
  // Counts one call, and marks the trace as recently used.
  void noteCall(Trace& trace);
  // Evicts other traces to make room. `servesCall` says that `noteCall` follows, as a miss.
  Trace& insert(std::unique_ptr<Trace> trace, bool servesCall);
  void evict(Trace& trace);
  // Drops every trace and the history. The counts stay.
  void clear();

  [[nodiscard]] int64_t id() const { return id_; }
  [[nodiscard]] const FunctionOptions& options() const { return options_; }
  [[nodiscard]] Registry& registry() const { return *registry_; }
  // The cached traces and the latest evicted ones, oldest first.
  [[nodiscard]] const std::vector<std::unique_ptr<Trace>>& history() const { return history_; }
  [[nodiscard]] int size() const { return size_; }
  // The trace that was used longest ago, or null if none is cached.
  [[nodiscard]] Trace* stalest() const;

  Stats stats;
  // Set once, when retracing has become frequent.
  std::string warning;
  uint64_t lastUse = 0;
  // How many traces of it are under way. The registry keeps such a function.
  int openTracings = 0;

 private:
  void release(Trace& trace);

  Registry* registry_;
  int64_t id_;
  FunctionOptions options_;
  std::vector<std::unique_ptr<Trace>> history_;
  int size_ = 0;
  // The trace whose next call is the miss that made it.
  const Trace* awaitingCall_ = nullptr;
};

// Its counts, and a line or more for each trace in its history.
std::string explain(const Function& function);

}  // namespace treejit
