#include "graph/index_map.h"

#include <numeric>

namespace treejit {

IndexMap followAxes(std::span<const int> sources, int rank) {
  IndexMap map(sources.size(), {0, std::vector<Dim>(rank)});
  for (size_t axis = 0; axis < sources.size(); ++axis) {
    if (sources[axis] >= 0) map[axis].steps[sources[axis]] = 1;
  }
  return map;
}

IndexMap identityMap(int rank) {
  std::vector<int> sources(rank);
  std::iota(sources.begin(), sources.end(), 0);
  return followAxes(sources, rank);
}

AffineIndex compose(const AffineIndex& index, const IndexMap& map, int rank) {
  AffineIndex result{index.offset, std::vector<Dim>(rank)};
  for (size_t middle = 0; middle < map.size(); ++middle) {
    const Dim& step = index.steps[middle];
    if (step == 0) continue;
    result.offset = result.offset + step * map[middle].offset;
    for (size_t axis = 0; axis < map[middle].steps.size(); ++axis) {
      result.steps[axis] = result.steps[axis] + step * map[middle].steps[axis];
    }
  }
  return result;
}

IndexMap compose(const IndexMap& outer, const IndexMap& map, int rank) {
  IndexMap result;
  result.reserve(outer.size());
  for (const AffineIndex& index : outer) result.push_back(compose(index, map, rank));
  return result;
}

}  // namespace treejit
