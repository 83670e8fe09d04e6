// The ops that users call, by name. JavaScript's wrappers and their types are generated from the
// rows of the family files, each of which is written as
//
//   /// What it does, for the manual.
//   {"sum", "x: Operand, axis?: Axes, options?: { keepDims?: boolean }", [](Call& call) { ... }},
//
// The second field is a TypeScript parameter list, followed by " -> Tensor[]" for several results.
// A name such as "nn.relu" goes in that namespace. Any other op whose first parameter is an
// Operand is a method of Tensor too. Besides TypeScript's own types, parameters may be:
//
//   Operand    a tensor, or a number, bigint, boolean or size as a weak scalar
//   Indices    an Operand, or nested lists of integers
//   Size       a number or a Dim
//   Sizes      a Size or a list of them
//   Axes       a number or a list of them
//   DType      the name of a dtype
//   Index      one item of `get`: Indices, a string, or null
//   Padding    'SAME', 'VALID', a number, or for each axis a number or a pair
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "graph/graph.h"

namespace treejit {

// An argument as the host wrote it.
struct Argument {
  enum class Kind : uint8_t { Missing, Tensor, Number, BigInt, Boolean, Text, Size, List, Options };

  Kind kind = Kind::Missing;    // Missing is undefined or null.
  Value tensor;                 // Tensor; weak if it stands for a number known only at run time.
  double number = 0;            // Number and Boolean.
  Dim size;                     // Size, and BigInt as a constant.
  std::string text;             // Text.
  std::string key;              // Its name, within Options.
  std::vector<Argument> items;  // List and Options.
};

class Call;

struct Op {
  std::string_view name;
  std::string_view parameters;
  void (*apply)(Call& call);
};

// Null if there is none.
const Op* findOp(std::string_view name);
const Primitive* findPrimitive(std::string_view name);

// Adds the op to the graph. Bad arguments throw an Error that names the op.
std::vector<Value> applyOp(const Op& op, Graph& graph, std::span<const Argument> arguments);

}  // namespace treejit
