// One call of an op, as its table row sees it.
//
// Arguments are read by slot: the parameters in order, with each key of the options counting as
// one. An options object may name any optional parameter, and a dtype may come
// early. A reader refuses a wrong argument with an error that names the parameter.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "ops/table.h"
#include "ops/values.h"

namespace treejit {

class Call {
 public:
  Call(const Op& op, Graph& graph, std::span<const Argument> arguments);

  [[nodiscard]] Graph& graph() const { return *graph_; }
  [[nodiscard]] const Argument& argument(int slot) const { return *slots_[slot].argument; }
  [[nodiscard]] bool has(int slot) const { return argument(slot).kind != Argument::Kind::Missing; }
  // The items of a list or a rest parameter; any other argument is its own one item.
  [[nodiscard]] std::span<const Argument> items(int slot) const;

  // A number stays weak.
  [[nodiscard]] Value operand(int slot) const;
  [[nodiscard]] Value operand(int slot, double fallback) const;
  [[nodiscard]] ops::Values operands(int slot) const;
  // A number becomes the default float.
  Value operator[](int slot) const;
  // A number becomes an int32.
  [[nodiscard]] Value indices(int slot) const { return indices(slot, argument(slot)); }
  [[nodiscard]] int64_t integer(int slot, int64_t fallback = 0) const;
  [[nodiscard]] ops::Axes integers(int slot) const { return integers(slot, argument(slot)); }
  // Counted from the front; all of them if the argument is missing.
  [[nodiscard]] ops::Axes axes(int slot, const Value& x) const;
  [[nodiscard]] double number(int slot, double fallback = 0) const;
  [[nodiscard]] bool flag(int slot, bool fallback = false) const;
  [[nodiscard]] Dim size(int slot) const { return size(slot, argument(slot)); }
  [[nodiscard]] Shape sizes(int slot) const;
  [[nodiscard]] DType dtype(int slot, DType fallback) const;
  [[nodiscard]] DType dtype(int slot) const { return dtype(slot, graph_->defaultFloat); }
  [[nodiscard]] std::string_view text(int slot, std::string_view fallback = {}) const;

  // These read an item of the slot's argument.
  [[nodiscard]] Value operand(int slot, const Argument& item) const;
  [[nodiscard]] Value indices(int slot, const Argument& item) const;
  [[nodiscard]] Dim size(int slot, const Argument& item) const;
  [[nodiscard]] ops::Axes integers(int slot, const Argument& item) const;
  // [before, after], or one size for both.
  [[nodiscard]] Shape pair(int slot, const Argument& item) const;
  [[noreturn]] void refuse(int slot, const Argument& item, std::string_view expected,
                           ErrorKind kind = ErrorKind::Value) const;
  [[noreturn]] void refuse(int slot, std::string_view expected,
                           ErrorKind kind = ErrorKind::Value) const;

  void give(const Value& result);

  ops::Values results;

 private:
  struct Slot {
    std::string_view name;
    const Argument* argument;
    bool isOptional;
  };

  void readParameters(std::string_view parameters);
  bool fillNamed(std::string_view name, const Argument& argument);

  Graph* graph_;
  std::vector<Slot> slots_;
  Argument missing_;
  std::span<const Argument> rest_;
  int restSlot_ = -1;
};

namespace ops {

// What one file adds to the table.
struct Family {
  std::span<const Op> ops;
  std::span<const Primitive* const> primitives;
};

template <Value (*function)(const Value&)>
void unaryOp(Call& call) {
  call.give(function(call[0]));
}

void giveBinary(Call& call, Value (*function)(const Value&, const Value&));
template <Value (*function)(const Value&, const Value&)>
void binaryOp(Call& call) {
  giveBinary(call, function);
}

// Slot 1 holds the axes, and slot 2 whether to keep them.
using Reduction = Value (*)(const Call& call, const Value& x, const Axes& axes);
void giveReduced(Call& call, Reduction reduction);
template <Reduction reduction>
void reducingOp(Call& call) {
  giveReduced(call, reduction);
}

}  // namespace ops
}  // namespace treejit
