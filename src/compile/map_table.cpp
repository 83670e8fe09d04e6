#include "compile/map_table.h"

#include <algorithm>
#include <utility>

#include "base/hash.h"

namespace treejit {
namespace {

ptrdiff_t movingCount(const AffineIndex& index) {
  return std::ranges::count_if(index.steps, [](const Dim& step) { return step != 0; });
}

}  // namespace

MapId MapTable::intern(IndexMap map, const Shape& shape) {
  Hasher hasher;
  uint32_t axes = 0;
  for (size_t target = 0; target < map.size(); ++target) {
    AffineIndex& index = map[target];
    if (shape[target] == 1) index = {};
    while (!index.steps.empty() && index.steps.back() == 0) index.steps.pop_back();
    hasher.add(index.offset.hash());
    for (size_t axis = 0; axis < index.steps.size(); ++axis) {
      hasher.add(index.steps[axis].hash());
      if (index.steps[axis] != 0) axes |= 1U << axis;
    }
  }
  const auto fresh = static_cast<MapId>(maps_.size());
  const MapId id = byHash_.intern(hasher.value(), fresh, [&](int at) { return maps_[at] == map; });
  if (id == fresh) {
    maps_.push_back(std::move(map));
    axes_.push_back(axes);
  }
  return id;
}

MapId MapTable::follow(const Shape& shape, std::span<const int> loopAxes) {
  IndexMap map;
  size_t next = 0;
  for (const Dim& size : shape)
    map.push_back(size == 1 ? AffineIndex{} : alongAxis(loopAxes[next++]));
  return intern(std::move(map), shape);
}

MapId MapTable::through(MapId map, const IndexMap& view, const Shape& shape) {
  size_t rank = 0;
  for (const AffineIndex& index : maps_[map]) rank = std::max(rank, index.steps.size());
  return intern(compose(view, maps_[map], static_cast<int>(rank)), shape);
}

bool MapTable::covers(MapId map, const Shape& shape, const Shape& extents) const {
  uint32_t taken = 0;
  for (size_t target = 0; target < shape.size(); ++target) {
    if (shape[target] == 1) continue;
    const AffineIndex& index = maps_[map][target];
    if (index.offset != 0 || movingCount(index) != 1 || index.steps.back() != 1) return false;
    const size_t axis = index.steps.size() - 1;
    if (extents[axis] != shape[target] || ((taken >> axis) & 1U) != 0) return false;
    taken |= 1U << axis;
  }
  return true;
}

bool MapTable::revisits(MapId map, const Shape& shape, const Shape& extents) const {
  for (size_t target = 0; target < shape.size(); ++target) {
    const AffineIndex& index = maps_[map][target];
    if (movingCount(index) < 2) continue;
    // An axis that a reshape split is visited as many times as it is long.
    Dim visits = 1;
    for (size_t axis = 0; axis < index.steps.size(); ++axis) {
      if (index.steps[axis] != 0) visits = visits * extents[axis];
    }
    if (!(shape[target] - visits).isProvablyNonNegative()) return true;
  }
  return false;
}

AffineIndex alongAxis(int axis) {
  AffineIndex index{0, std::vector<Dim>(axis + 1)};
  index.steps.back() = 1;
  return index;
}

AffineIndex flatIndex(const IndexMap& map, const Shape& shape, int rank) {
  return compose(AffineIndex{0, rowMajorStrides(shape)}, map, rank);
}

bool keepsLayout(const IndexMap& view, const Shape& shape, const Shape& source) {
  const AffineIndex index = flatIndex(view, source, static_cast<int>(shape.size()));
  const std::vector<Dim> strides = rowMajorStrides(shape);
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] != 1 && index.steps[axis] != strides[axis]) return false;
  }
  return index.offset == 0 && elementCount(shape) == elementCount(source);
}

Shape withoutUnitAxes(const Shape& shape) {
  Shape kept = shape;
  std::erase(kept, Dim(1));
  return kept;
}

}  // namespace treejit
