// What the body of a jitted function may use besides its arguments. A `Value` lasts only as long as
// the body that made it runs.
#pragma once

#include <functional>
#include <memory>
#include <unordered_map>
#include <utility>
#include <vector>

#include "native/tree.h"

namespace treejit::native {

// A tensor from outside the function, which its trace keeps as it is now.
Value traced(const Tensor& tensor);

// A tensor that jitted functions read anew on each call, and may replace. Copies share it.
class Variable {
 public:
  explicit Variable(Tensor initial) : cell_(std::make_shared<Tensor>(std::move(initial))) {}

  // Outside a trace. The dtype and shape stay as they were made.
  [[nodiscard]] Tensor current() const;
  void set(const Tensor& next) const;
  // Within one.
  [[nodiscard]] Value value() const;
  void assign(const Value& next) const;

 private:
  std::shared_ptr<Tensor> cell_;
};

// Within a trace: a real scalar, and its gradient by each tensor in `parameters`.
std::pair<Value, Tree> valueAndGrad(const std::function<Value(const Tree&)>& loss,
                                    const Tree& parameters);

// For `Jitted`: the trace of this thread while it lives, and what that has captured.
class OpenTrace {
 public:
  struct Capture {
    std::shared_ptr<Tensor> cell;
    Value value;
    bool isWritten = false;
  };

  explicit OpenTrace(Graph& graph);
  OpenTrace(const OpenTrace&) = delete;
  OpenTrace& operator=(const OpenTrace&) = delete;
  ~OpenTrace();

  // Null outside traces.
  static OpenTrace* current();

  [[nodiscard]] Graph& graph() const { return *graph_; }
  // Adds an input the first time. The reference holds until the next capture.
  Capture& capture(const std::shared_ptr<Tensor>& cell);
  // In the order of their inputs.
  [[nodiscard]] const std::vector<Capture>& captures() const { return captures_; }
  // Gives a weak value its dtype, and refuses a value of another trace.
  [[nodiscard]] Value own(const Value& value) const;

 private:
  Graph* graph_;
  OpenTrace* outer_;
  std::vector<Capture> captures_;
  std::unordered_map<const Tensor*, size_t> positions_;
};

}  // namespace treejit::native
