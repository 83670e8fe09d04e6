// Affine maps between index spaces: what views, gathers and scatters are made of.
#pragma once

#include <span>
#include <vector>

#include "spec/shape.h"

namespace treejit {

// offset + sum(steps[axis] * position[axis])
struct AffineIndex {
  Dim offset;
  std::vector<Dim> steps;

  bool operator==(const AffineIndex&) const = default;
};

// For a position in one space, the index along each axis of another.
using IndexMap = std::vector<AffineIndex>;

// Target axis k follows axis `sources[k]` of a space of `rank` axes, or stays at 0 if that is -1.
IndexMap followAxes(std::span<const int> sources, int rank);
IndexMap identityMap(int rank);

// `index` is over the space that `map` leads to; the result is over the `rank` axes it starts from.
AffineIndex compose(const AffineIndex& index, const IndexMap& map, int rank);
IndexMap compose(const IndexMap& outer, const IndexMap& map, int rank);

}  // namespace treejit
