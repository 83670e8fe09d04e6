// vmap, inside the open graph: build the function once on placeholders, then replay the nodes that
// depend on them with one more axis.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "graph/graph.h"

namespace treejit {

// A placeholder for one element of `batch` along `axis`, which may be negative.
Value elementOf(const Value& batch, int64_t axis);

// Each output for every element, stacked along its entry of `outputAxes`. `elements[k]` came from
// `elementOf(batches[k], inputAxes[k])`. There is at least one batch, and all have one length.
std::vector<Value> overBatch(std::span<const Value> outputs, std::span<const int64_t> outputAxes,
                             std::span<const Value> elements, std::span<const Value> batches,
                             std::span<const int64_t> inputAxes);

}  // namespace treejit
