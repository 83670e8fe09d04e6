// One record holds all that treejit knows of a primitive. Passes ask its class, never its name.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "graph/graph.h"
#include "graph/index_map.h"
#include "kernel/builder.h"

namespace treejit {

enum class PrimitiveClass : uint8_t {
  // integers: {position among the inputs}.
  Input,
  // A real scalar. integers: {its bits in the dtype's kernel value type}.
  Constant,
  // The Int32 scalar dims[0].
  Size,
  // The Int32 vector 0, 1, ... of length dims[0].
  Iota,
  // Operands have the result's shape. Uses `scalar`.
  Elementwise,
  // Reads its operand through `view`.
  View,
  // Combines with `opcode` (Add and Max mean Or for Bool; Mul and Min, And).
  // integers: the axes, ascending, which the result lacks.
  Reduce,
  // [batch..., rows..., inner...] by [batch..., inner..., columns...] gives
  // [batch..., rows..., columns...]. integers: {batch axis count, inner axis count}.
  Contract,
  // Operands: a source, and Int32 indices of the result's shape. integers: for each source axis,
  // the result axis that it follows, or -1 for the one axis that the indices choose along.
  // Indices are clamped. The shape rule guards that this axis is empty only if the result is.
  Gather,
  // Puts its result together from `writes`.
  Assemble,
  // Calls `routine` on the last axes of dense operands, whose other axes agree.
  Routine,
  // The integers[0]-th of the `results` of its operand, which is a call.
  Result,

  // The rest are calls. Their own type means nothing, and no operand or result is complex.
  // Runs its region dims[0] times. Operands: carries, sequences whose axis 0 has that length, and
  // captures. The region takes the carries, one element of each sequence and the captures, and
  // gives the next carries and one element of each further result. Results: the last carries, and
  // those elements stacked. integers: {carry count, sequence count, whether it runs backwards}.
  Scan,
  // Runs its region for as long as the first carry, a Bool scalar, is true. Operands: carries and
  // captures, which the region takes; it gives the next carries. Results: the last carries.
  // integers: local symbols, which in each turn have the values of the Int32 carries after the
  // first.
  While,
  // Runs its first region if the first operand, a Bool scalar, is true, else its second. Both take
  // the other operands and give the results.
  Branch,
  // The host's callback number integers[0] reads the operands and fills the results. Only data
  // orders it and keeps it alive, so effects pass a token from one to the next.
  Host,
};

// Whether nodes of the class are a function of their position alone, and free to repeat.
inline bool isGenerator(PrimitiveClass kind) {
  return kind == PrimitiveClass::Constant || kind == PrimitiveClass::Size ||
         kind == PrimitiveClass::Iota;
}
inline bool isCall(PrimitiveClass kind) { return kind >= PrimitiveClass::Scan; }

// One operand copied into part of an assembled result.
struct Write {
  int operand = 0;
  // From a position in the operand to one in the result.
  IndexMap map;
  // Optionally, an Int32 operand of the same shape. Its values, clamped, are the index along the
  // result's `indexedAxis`, where `map` gives 0.
  int indices = -1;
  int indexedAxis = -1;
  bool accumulates = false;
  // Whether it lands on elements that earlier writes set. Together, the writes that do not must
  // cover the result exactly once.
  bool overlays = false;
  // If given, only the operand's first elements are written, in a box of this shape.
  Shape box;
};

struct Primitive {
  std::string_view name;
  PrimitiveClass kind = PrimitiveClass::Elementwise;

  // Checks the operands and attributes in full, as they may come from a file, and gives the type.
  // Lowering relies on it for every access being in bounds.
  TensorType (*infer)(Graph& graph, const Node& node) = nullptr;
  // The cotangent of one operand, or no value where it is zero.
  Value (*pullback)(const Value& result, const Value& cotangent, size_t operand) = nullptr;
  // The same node over operands that all have one more leading axis. Elementwise ones need none.
  Value (*batch)(const Node& node, std::span<const Value> operands) = nullptr;
  // The node in real arithmetic, over operands whose `real` and `imag` parts cost nothing. Without
  // this rule, a complex node is applied to the real parts and to the imaginary parts in turn.
  Value (*expand)(const Node& node, std::span<const Value> operands) = nullptr;

  // Lowering: each class uses the one field that it names.
  // Operands and result are in their dtypes' kernel value types. Lowering wraps narrow integers.
  kernel::ValueId (*scalar)(kernel::Builder& builder, const Graph& graph, const Node& node,
                            std::span<const kernel::ValueId> operands) = nullptr;
  // From a position in the result to one in the operand. No map means the same bytes in the same
  // order, as for a reshape that merges axes or a complex tensor seen as pairs of reals.
  std::optional<IndexMap> (*view)(const Graph& graph, const Node& node) = nullptr;
  std::vector<Write> (*writes)(const Graph& graph, const Node& node) = nullptr;
  kernel::Opcode opcode = kernel::Opcode::Add;
  kernel::Routine routine = kernel::Routine::None;
  // Elementwise: about how many instructions an element takes. Fusion repeats only cheap ones.
  int cost = 1;
};

extern const Primitive inputPrimitive;

}  // namespace treejit
