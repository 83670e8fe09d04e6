#include "ops/call.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "ops/shaping.h"

namespace treejit {
namespace {

using Kind = Argument::Kind;

std::string describe(const Argument& argument, const Symbols& symbols) {
  switch (argument.kind) {
    case Kind::Missing: return "nothing";
    case Kind::Tensor:
      return cat("a tensor of ", dtypeName(argument.tensor.dtype()),
                 ops::describeShape(argument.tensor));
    case Kind::Number: return numberText(argument.number);
    case Kind::Boolean: return argument.number != 0 ? "true" : "false";
    case Kind::Text: return cat("'", argument.text, "'");
    case Kind::List: return cat("a list of ", counted(std::ssize(argument.items), "item"));
    case Kind::Options: return "an object";
    default: return argument.size.text(symbols.names());
  }
}

std::span<const Argument> itemsOf(const Argument& argument) {
  if (argument.kind == Kind::List) return argument.items;
  return {&argument, argument.kind == Kind::Missing ? 0U : 1U};
}

}  // namespace

Call::Call(const Op& op, Graph& graph, std::span<const Argument> arguments) : graph_(&graph) {
  readParameters(op.parameters);
  const auto refuseCall = [&](const std::string& fault) {
    fail(ErrorKind::Value, fault, ". Its parameters are (",
         op.parameters.substr(0, op.parameters.find(" ->")), ").");
  };
  if (restSlot_ >= 0) {
    rest_ = arguments.subspan(std::min<size_t>(restSlot_, arguments.size()));
    arguments = arguments.first(arguments.size() - rest_.size());
  }
  for (size_t index = 0; index < arguments.size(); ++index) {
    const Argument& given = arguments[index];
    const bool isRequired = index < slots_.size() && !slots_[index].isOptional;
    if (given.kind == Kind::Missing) continue;
    if (!isRequired && given.kind == Kind::Options) {
      for (const Argument& item : given.items) {
        if (!fillNamed(item.key, item)) refuseCall(cat("there is no option '", item.key, "'"));
      }
    } else if (isRequired || given.kind != Kind::Text || !fillNamed("dtype", given)) {
      if (index >= slots_.size()) {
        refuseCall(cat("argument ", index + 1, " is ", describe(given, graph.symbols()),
                       ", which has no place"));
      }
      slots_[index].argument = &given;
    }
  }
  for (const Slot& slot : slots_) {
    if (!slot.isOptional && slot.argument == &missing_) refuseCall(cat(slot.name, " is missing"));
  }
}

void Call::readParameters(std::string_view parameters) {
  for (size_t start = 0; start < parameters.size();) {
    std::string_view name = parameters.substr(start, parameters.find(':', start) - start);
    bool isOptional = name.ends_with('?');
    if (isOptional) name.remove_suffix(1);
    if (name.starts_with("...")) {
      name.remove_prefix(3);
      restSlot_ = static_cast<int>(slots_.size());
      isOptional = true;
    }
    if (name != "options") slots_.push_back({name, &missing_, isOptional});
    start = std::min(parameters.find_first_of(",{", start), parameters.size()) + 2;
  }
}

bool Call::fillNamed(std::string_view name, const Argument& argument) {
  for (Slot& slot : slots_) {
    if (slot.isOptional && slot.name == name) {
      if (argument.kind != Kind::Missing) slot.argument = &argument;
      return true;
    }
  }
  return false;
}

void Call::refuse(int slot, const Argument& item, std::string_view expected, ErrorKind kind) const {
  fail(kind, slots_[slot].name, &item == &argument(slot) ? " is " : " holds ",
       describe(item, graph_->symbols()), ". Give ", expected, ".");
}

void Call::refuse(int slot, std::string_view expected, ErrorKind kind) const {
  refuse(slot, argument(slot), expected, kind);
}

std::span<const Argument> Call::items(int slot) const {
  return slot == restSlot_ ? rest_ : itemsOf(argument(slot));
}

Value Call::operand(int slot, const Argument& item) const {
  switch (item.kind) {
    case Kind::Tensor: return item.tensor;
    case Kind::Number: return ops::weakNumber(*graph_, item.number);
    case Kind::BigInt: return ops::weakInteger(*graph_, item.size.constant());
    case Kind::Boolean: return ops::constant(*graph_, item.number, DType::Bool);
    case Kind::Size: return ops::weakSize(*graph_, item.size);
    default: refuse(slot, item, "a tensor or a number; tj.tensor makes a tensor of nested arrays");
  }
}

Value Call::operand(int slot) const { return operand(slot, argument(slot)); }

Value Call::operand(int slot, double fallback) const {
  return has(slot) ? operand(slot) : ops::weakNumber(*graph_, fallback);
}

ops::Values Call::operands(int slot) const {
  ops::Values values;
  for (const Argument& item : items(slot)) values.push_back(operand(slot, item));
  if (values.empty()) refuse(slot, "at least one tensor");
  return values;
}

Value Call::operator[](int slot) const { return ops::settle(operand(slot)); }

Value Call::indices(int slot, const Argument& item) const {
  if (item.kind == Kind::List) {
    if (item.items.empty()) return ops::iota(*graph_, 0);
    ops::Values rows;
    for (const Argument& row : item.items) rows.push_back(indices(slot, row));
    return ops::stack(rows, 0);
  }
  const Value value = operand(slot, item);
  if (value.weakness == Weakness::Integer) return ops::astype(value, DType::Int32);
  if (!isInteger(value.dtype())) {
    refuse(slot, item, "integers: convert a tensor with astype('int32'), and mask with where",
           ErrorKind::DType);
  }
  return value;
}

Dim Call::size(int slot, const Argument& item) const {
  if (item.kind == Kind::Size || item.kind == Kind::BigInt) return item.size;
  if (item.kind != Kind::Number || item.number != std::trunc(item.number) ||
      std::abs(item.number) > 0x1p53) {
    refuse(slot, item, "a whole number");
  }
  return static_cast<int64_t>(item.number);
}

Shape Call::pair(int slot, const Argument& item) const {
  if (item.kind != Kind::List) return {size(slot, item), size(slot, item)};
  if (item.items.size() != 2) refuse(slot, item, "a size or [before, after]");
  return {size(slot, item.items[0]), size(slot, item.items[1])};
}

Shape Call::sizes(int slot) const {
  Shape shape;
  for (const Argument& item : items(slot)) shape.push_back(size(slot, item));
  return shape;
}

int64_t Call::integer(int slot, int64_t fallback) const {
  return has(slot) ? graph_->symbols().pin(size(slot)) : fallback;
}

ops::Axes Call::integers(int slot, const Argument& item) const {
  ops::Axes values;
  for (const Argument& each : itemsOf(item)) {
    values.push_back(graph_->symbols().pin(size(slot, each)));
  }
  return values;
}

ops::Axes Call::axes(int slot, const Value& x) const {
  return has(slot) ? ops::checkedAxes(integers(slot), x.rank()) : ops::axisRange(0, x.rank());
}

double Call::number(int slot, double fallback) const {
  if (!has(slot)) return fallback;
  const Argument& given = argument(slot);
  if (given.kind == Kind::Number) return given.number;
  if (given.kind != Kind::Size && given.kind != Kind::BigInt) refuse(slot, given, "a number");
  return static_cast<double>(integer(slot));
}

bool Call::flag(int slot, bool fallback) const {
  if (!has(slot)) return fallback;
  if (argument(slot).kind != Kind::Boolean) refuse(slot, "true or false");
  return argument(slot).number != 0;
}

DType Call::dtype(int slot, DType fallback) const {
  if (!has(slot)) return fallback;
  const std::optional<DType> named = dtypeNamed(argument(slot).text);
  if (!named) refuse(slot, "the name of a dtype, such as 'float32' or 'int32'");
  return *named;
}

std::string_view Call::text(int slot, std::string_view fallback) const {
  if (!has(slot)) return fallback;
  if (argument(slot).kind != Kind::Text) refuse(slot, "a string");
  return argument(slot).text;
}

void Call::give(const Value& result) { results.push_back(ops::settle(result)); }

void ops::giveBinary(Call& call, Value (*function)(const Value&, const Value&)) {
  call.give(function(call.operand(0), call.operand(1)));
}

}  // namespace treejit
