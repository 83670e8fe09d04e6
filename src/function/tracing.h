// A trace under way. The host builds the graph between construction and `finish`; dropping a
// Tracing before then leaves nothing in the cache.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "function/function.h"

namespace treejit {

class Tracing {
 public:
  // Checks the call against the declared signature, chooses which sizes are symbolic, and adds an
  // input for each tensor and Variable. Specs with open sizes may stand in for a call.
  Tracing(Function& function, Signature call, std::string callSite);
  Tracing(const Tracing&) = delete;
  Tracing& operator=(const Tracing&) = delete;
  ~Tracing() { --function_->openTracings; }

  [[nodiscard]] Graph& graph() { return graph_; }
  // The host may still refine the leaves' texts, for what it learns while the function runs.
  [[nodiscard]] Signature& signature() { return trace_->signature; }
  // A size for each axis of the signature.
  [[nodiscard]] const std::vector<Dim>& pattern() const { return trace_->pattern; }

  // Takes the graph, whose outputs are set, compiles and caches it. `servesCall` is as for
  // `insert`.
  Trace& finish(Signature results, std::vector<Dim> resultSizes, bool servesCall);

 private:
  // What the trace will accept, with each symbolic size left open.
  [[nodiscard]] std::vector<AxisSpec> chooseAxes() const;
  [[nodiscard]] std::vector<AxisSpec> declaredAxes() const;
  void addInputs(const std::vector<AxisSpec>& chosen);

  Function* function_;
  std::unique_ptr<Trace> trace_;
  Graph graph_;
};

}  // namespace treejit
