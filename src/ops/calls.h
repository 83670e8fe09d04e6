// The primitives with regions or several results. graph/primitive.h gives their operands and
// attributes, and transform/control.h builds them from ordinary expressions.
#pragma once

#include <span>

#include "graph/primitive.h"
#include "ops/values.h"

namespace treejit::ops {

// Adds a Scan, While, Branch or Host node, and gives its results. The result types of the first
// three follow from their regions.
Values addCall(Graph& graph, PrimitiveClass kind, std::span<const Value> operands,
               Attributes attributes);
// All the results of a call.
Values resultsOf(const Value& call);

}  // namespace treejit::ops
