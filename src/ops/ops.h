// The native op API: ordinary expressions over `Value` that add nodes to its graph.
//
//   Graph graph;
//   const Value x = graph.addInput({DType::Float32, {3, 4}});
//   graph.outputs = {ops::sum(ops::exp(x * 2 + 1), {-1}).id};
//
// Ops without a function here are reached by name, through table.h.
#pragma once

#include "ops/elementwise.h"
#include "ops/linear.h"
#include "ops/markers.h"
#include "ops/reduction.h"
#include "ops/shaping.h"
#include "ops/values.h"
