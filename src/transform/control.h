// Stages loops, branches and host calls in an open graph. The caller builds a body once, with
// ordinary ops, between making one of these objects and closing it. No value is weak, and the
// caller has checked that the types of states and of branches agree.
#pragma once

#include <span>
#include <vector>

#include "graph/graph.h"

namespace treejit {

class LoopStaging {
 public:
  explicit LoopStaging(Graph& graph) : graph_(&graph), begin_(graph.size()) {}

  // Stands for a state at the start of a turn. States may be added while the body is built, and one
  // that the body hands on unchanged costs nothing.
  Value carry(const Value& initial);
  // Stands for the turn's element, along axis 0.
  Value element(const Value& sequence);
  // Forgets the carries and elements, so that the body can be built again.
  void restart() {
    carries_.clear();
    sequences_.clear();
  }

  // `nexts` has a value for each carry. Gives the last carries, and then each of `stacked` for
  // all turns, along a new axis 0.
  std::vector<Value> closeScan(std::span<const Value> nexts, std::span<const Value> stacked,
                               const Dim& length, bool backwards = false);
  // The first carry is the Bool scalar that keeps the loop going. Gives the last carries.
  // The next ones are Int32 scalars, which give the turn's value to each of the local symbols.
  std::vector<Value> closeWhile(std::span<const Value> nexts, std::span<const int64_t> locals = {});

 private:
  // Complex values cross into a region as pairs of reals.
  struct Parameter {
    Value outer;
    Value placeholder;
    DType dtype;
  };

  Value addParameter(std::vector<Parameter>& list, const Value& outer, size_t droppedAxes);
  std::vector<Value> close(std::span<const Value> nexts, std::span<const Value> stacked,
                           const Dim* length, bool backwards, std::span<const int64_t> locals);

  Graph* graph_;
  NodeId begin_;
  std::vector<Parameter> carries_;
  std::vector<Parameter> sequences_;
};

// Make it before building either side.
class BranchStaging {
 public:
  explicit BranchStaging(Graph& graph) : begin_(graph.size()) {}

  // `test` is a Bool scalar.
  [[nodiscard]] std::vector<Value> close(const Value& test, std::span<const Value> onTrue,
                                         std::span<const Value> onFalse) const;

 private:
  NodeId begin_;
};

// A token is an Int32 scalar whose value means nothing. Each effect takes the one that the effect
// before it gave, and loops and branches pass it on like any state. Gives the next token, and then
// a value of each type. The callback sees the token first among its operands and among its
// results, and complex tensors as pairs of reals.
std::vector<Value> callHost(int callback, const Value& token, std::span<const Value> operands,
                            std::span<const TensorType> results);

}  // namespace treejit
