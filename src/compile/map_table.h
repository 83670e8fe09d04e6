// Interned maps from a kernel's loop axes to a node's axes, so that fusion compares integers.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/hash_index.h"
#include "graph/index_map.h"

namespace treejit {

using MapId = int;

class MapTable {
 public:
  // `shape` is what the map leads to: its axes of size 1 can only be at 0. Steps may be short of
  // the loop's rank, since a group can gain axes; the missing ones are 0.
  MapId intern(IndexMap map, const Shape& shape);
  // The map of `shape` whose axes, less those of size 1, follow `loopAxes` in turn.
  MapId follow(const Shape& shape, std::span<const int> loopAxes);
  // Continues a map through a view, which leads to `shape`.
  MapId through(MapId map, const IndexMap& view, const Shape& shape);

  // The reference lasts until the next map is interned.
  const IndexMap& operator[](MapId map) const { return maps_[map]; }
  // The loop axes that the map moves with, as a mask.
  [[nodiscard]] uint32_t axes(MapId map) const { return axes_[map]; }
  // Whether moving along those axes visits each element of `shape` exactly once.
  [[nodiscard]] bool covers(MapId map, const Shape& shape, const Shape& extents) const;
  // Whether moving along those axes may visit an element twice, as overlapping windows do.
  [[nodiscard]] bool revisits(MapId map, const Shape& shape, const Shape& extents) const;

 private:
  std::vector<IndexMap> maps_;
  std::vector<uint32_t> axes_;
  HashIndex byHash_;
};

// The index that is the position along one loop axis.
AffineIndex alongAxis(int axis);
// The place in a dense buffer of `shape` that a map leads to, over `rank` loop axes.
AffineIndex flatIndex(const IndexMap& map, const Shape& shape, int rank);
// Whether a view of `shape` has its source's elements, in the same order.
bool keepsLayout(const IndexMap& view, const Shape& shape, const Shape& source);
Shape withoutUnitAxes(const Shape& shape);

}  // namespace treejit
