// One entry of a function's cache: the calls that it serves, its code, and its story.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "function/signature.h"
#include "graph/graph.h"
#include "runtime/program.h"

namespace treejit {

// Why no earlier trace would do.
struct Reason {
  // One line for each difference from the nearest trace, up to a few.
  std::vector<std::string> lines;
  // Of the first difference.
  std::string path;
  // Empty where tracing again is all that could be done.
  std::string remedy;
  // The number of the trace that this one was compared with, or 0.
  int nearest = 0;
};

// The part of a trace that eviction frees.
struct Code {
  // Optimized. Its inputs are the signature's, then whatever the function captured.
  Graph graph;
  // The graph's outputs are the tensors among these, then the new values of Variables.
  Signature results;
  // The sizes among the results.
  std::vector<Dim> resultSizes;
  std::shared_ptr<const Plan> plan;
  // Made when the CPU first needs it.
  std::shared_ptr<const Program> program;
  // As it was traced, for saving: optimizing drops what derivatives need. Empty for an eager op.
  Graph traced;
};

struct Trace {
  // Counts from 1 within its function.
  int number = 0;
  // Equal for traces whose signatures have the same form, and never reused for another.
  int64_t form = 0;
  // Of the call that was traced, or the specs that stood in for one.
  Signature signature;
  // For each axis of the signature, its exact size or a lone symbol.
  std::vector<Dim> pattern;
  std::vector<std::string> symbolNames;
  std::vector<Guard> guards;
  // Null once evicted.
  std::unique_ptr<Code> code;

  Reason reason;
  std::string callSite;
  // The calls that it served, but for the one that made it.
  int64_t hits = 0;
  // Its function's count of calls when it was made.
  int64_t callsBefore = 0;
  uint64_t lastUse = 0;
  // On the clock of `milliseconds`.
  double startMs = 0;
  double traceMs = 0;
  double compileMs = 0;
  // The calls that a CallLog saw, and their total.
  int64_t timedRuns = 0;
  double runMs = 0;
  // An estimate of what it holds.
  size_t bytes = 0;

  // The values of the symbols, if the sizes fit the pattern. The guards are still to be checked.
  [[nodiscard]] std::optional<std::vector<int64_t>> solve(std::span<const int64_t> sizes) const;
  // Null if they all hold.
  [[nodiscard]] const Guard* failedGuard(std::span<const int64_t> symbols) const;
  // The values of the symbols in the call that was traced; 0 where a spec left one open.
  [[nodiscard]] std::vector<int64_t> exampleSymbols() const;
  // The signature with a name for each symbolic size: the calls that it serves, guards aside.
  [[nodiscard]] Signature accepted() const;
};

// A steady clock. In JavaScript hosts it is `performance.now()`.
double milliseconds();

}  // namespace treejit
