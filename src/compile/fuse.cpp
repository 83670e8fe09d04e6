// Walks from the outputs to the inputs. By the time it reaches a node, every kernel that wants
// the node has said at which positions. The node is then computed inside all of them, or else
// stored by one: a kernel that wants it anyway, a sibling over the same elements, or a new one.
#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>

#include "compile/group_order.h"
#include "compile/grouping.h"

namespace treejit {
namespace {

constexpr size_t maxCopies = 4;
// These bound each search, which keeps fusion linear.
constexpr size_t hostsTried = 4;
constexpr size_t nodesWeighed = 48;
constexpr size_t siblingsTried = 16;

// A loop over the elements of some shape, which other nodes of its family may join.
struct Sibling {
  int group = 0;
  // The loop axis for each axis of that shape, less those of size 1.
  std::vector<int> axes;
};

// What later nodes ask of a node's buffer, apart from uses.
struct Demand {
  bool inMemory = false;
  // Groups that read it through an alias, or as a routine or a call.
  std::vector<int> readers;
};

class Fuser {
 public:
  explicit Fuser(const Graph& graph)
      : graph_(graph), grouping_(graph), demands_(graph.size()), siblings_(graph.size() + 1) {}

  Fusion run() && {
    fusion_.holder.resize(graph_.size());
    std::iota(fusion_.holder.begin(), fusion_.holder.end(), 0);
    for (const NodeId output : graph_.outputs) demands_[output].inMemory = true;
    for (NodeId id = graph_.size(); id-- > 0;) {
      if (demands_[id].inMemory || !grouping_.usesOf(id).empty()) place(id);
    }
    for (NodeId& holder : fusion_.holder) holder = fusion_.holder[holder];
    fusion_.order = order_.runningOrder();
    return std::move(fusion_);
  }

 private:
  [[nodiscard]] const Shape& shapeOf(NodeId id) const { return graph_[id].type.shape; }
  [[nodiscard]] PrimitiveClass classOf(NodeId id) const { return graph_[id].primitive->kind; }

  void place(NodeId id) {
    if (isCall(classOf(id))) return placeWhole(id);
    switch (classOf(id)) {
      case PrimitiveClass::Input: return;
      case PrimitiveClass::Result: return requireInMemory(graph_[id].operands[0], readersOf(id));
      case PrimitiveClass::View: return placeView(id);
      case PrimitiveClass::Assemble: return placeWrites(id);
      case PrimitiveClass::Routine: return placeWhole(id);
      default:
        if (!tryComputeEverywhere(id) && !tryStoreFromUser(id)) store(id);
    }
  }

  // A reduction that gives its group new axes makes a loop over its operand, open to siblings.
  void compute(int number) {
    const int group = fusion_.uses[number].group;
    const size_t rank = fusion_.groups[group].extents.size();
    grouping_.compute(number);
    const Use& use = fusion_.uses[number];
    const Shape& extents = fusion_.groups[group].extents;
    if (classOf(use.node) != PrimitiveClass::Reduce || extents.size() == rank) return;
    const Use& operand = fusion_.uses[use.operands[0]];
    if (!fusion_.maps.covers(operand.map, shapeOf(operand.node), extents)) return;
    Sibling sibling{group, {}};
    for (const AffineIndex& index : fusion_.maps[operand.map]) {
      if (!index.steps.empty()) sibling.axes.push_back(static_cast<int>(index.steps.size()) - 1);
    }
    siblingsOf(operand.node).push_back(std::move(sibling));
  }

  // Whether a group gets the node at no further cost, at the positions of one of its uses.
  [[nodiscard]] bool isAtHand(NodeId id, const Use& like) const {
    const std::vector<int>& uses = grouping_.usesOf(id);
    return demands_[id].inMemory || uses.size() > maxCopies ||
           std::ranges::any_of(uses, [&](int other) {
             return fusion_.uses[other].group == like.group && fusion_.uses[other].map == like.map;
           });
  }

  // What a second computation of a node adds to a group, given what the group wants anyway. An
  // operand's cost is shared among its users, since the group will likely want those too.
  [[nodiscard]] double costOfCopy(const Use& use) const {
    double cost = 0;
    std::vector<std::pair<NodeId, double>> pending{{use.node, 1}};
    for (size_t next = 0; next < std::min(pending.size(), nodesWeighed); ++next) {
      const auto [id, share] = pending[next];
      const PrimitiveClass kind = classOf(id);
      if (kind == PrimitiveClass::Reduce || kind == PrimitiveClass::Contract) return costlyToRepeat;
      if (grouping_.traitsOf(id).isRare) continue;
      cost += share * grouping_.costOf(id);
      if (kind != PrimitiveClass::Elementwise && kind != PrimitiveClass::Gather) continue;
      for (NodeId operand : graph_[id].operands) {
        if (isAtHand(operand, use)) continue;
        const Dim count = elementCount(shapeOf(operand));
        const int users = std::max(1, grouping_.traitsOf(operand).userCount);
        while (grouping_.traitsOf(operand).view) operand = graph_[operand].operands[0];
        // What is broadcast is in memory or in a register either way.
        if (elementCount(shapeOf(operand)) == count) pending.emplace_back(operand, share / users);
      }
    }
    return cost;
  }

  bool tryComputeEverywhere(NodeId id) {
    const std::vector<int>& uses = grouping_.usesOf(id);
    const auto fits = [&](int use) { return grouping_.fits(use); };
    if (demands_[id].inMemory || !std::ranges::all_of(uses, fits)) return false;
    if (!grouping_.isTrivial(id)) {
      if (uses.size() > maxCopies) return false;
      // The last use is the earliest in the program, and the one that would store the node.
      double cost = 0;
      for (const int use : std::span(uses).first(uses.size() - 1))
        cost += costOfCopy(fusion_.uses[use]);
      if (cost > storeAndLoadCost) return false;
    }
    for (const int use : uses) compute(use);
    return true;
  }

  [[nodiscard]] std::vector<int> readersOf(NodeId id, int exceptUse = -1) const {
    std::vector<int> readers = demands_[id].readers;
    for (const int use : grouping_.usesOf(id)) {
      if (use != exceptUse && !fusion_.uses[use].computed)
        readers.push_back(fusion_.uses[use].group);
    }
    return readers;
  }

  bool tryStoreFromUser(NodeId id) {
    const std::vector<int>& uses = grouping_.usesOf(id);
    for (size_t tried = 0; tried < std::min(uses.size(), hostsTried); ++tried) {
      const int use = uses[uses.size() - 1 - tried];
      const int number = fusion_.uses[use].group;
      Group& group = fusion_.groups[number];
      if (group.kind != kernel::Kind::Scatter && grouping_.fits(use) && grouping_.isWhole(use) &&
          order_.tryRunBefore(number, readersOf(id, use))) {
        compute(use);
        group.roots.push_back({use, id, fusion_.uses[use].map});
        return true;
      }
    }
    return false;
  }

  std::vector<Sibling>& siblingsOf(NodeId id) {
    if (elementCount(shapeOf(id)) == 1) return siblings_.back();
    return siblings_[grouping_.traitsOf(id).family];
  }

  Sibling newLoop(const Shape& shape, std::span<const int> readers) {
    fusion_.groups.push_back({.extents = withoutUnitAxes(shape)});
    order_.add(readers);
    return {static_cast<int>(fusion_.groups.size()) - 1, axesIn(fusion_.groups.back().allAxes())};
  }

  bool tryJoin(const Sibling& sibling, const Shape& extents, uint32_t reduced,
               std::span<const int> readers) {
    Group& group = fusion_.groups[sibling.group];
    const auto extentOf = [&](int axis) { return group.extents[axis]; };
    if (group.isFull() || !std::ranges::equal(sibling.axes, extents, {}, extentOf)) {
      return false;
    }
    if (reduced == 0) return order_.tryRunBefore(sibling.group, readers);

    uint32_t reduceAxes = 0;
    for (const int axis : axesIn(reduced)) reduceAxes |= 1U << sibling.axes[axis];
    // The loop may have gained axes since it was made, or be set on other rows.
    const bool suits = group.kind == kernel::Kind::Loop && group.extents.size() == extents.size() &&
                       (group.reduceAxes == 0 || group.reduceAxes == reduceAxes);
    if (!suits || !order_.tryRunBefore(sibling.group, readers)) return false;
    group.reduceAxes = reduceAxes;
    return true;
  }

  // A loop over the elements of a node that runs before `readers`, and that combines the
  // `reduced` ones of its axes.
  std::optional<Sibling> joinLoopOver(NodeId id, uint32_t reduced, std::span<const int> readers) {
    const Shape extents = withoutUnitAxes(shapeOf(id));
    const std::vector<Sibling>& family = siblingsOf(id);
    for (size_t tried = 0; tried < std::min(family.size(), siblingsTried); ++tried) {
      const Sibling& sibling = family[family.size() - 1 - tried];
      if (tryJoin(sibling, extents, reduced, readers)) return sibling;
    }
    return std::nullopt;
  }

  Sibling loopOver(NodeId id, uint32_t reduced, std::span<const int> readers) {
    if (std::optional<Sibling> sibling = joinLoopOver(id, reduced, readers)) return *sibling;
    const Sibling& loop = siblingsOf(id).emplace_back(newLoop(shapeOf(id), readers));
    fusion_.groups.back().reduceAxes = reduced;
    return loop;
  }

  [[nodiscard]] Sibling rowsOf(Sibling loop) const {
    const uint32_t reduceAxes = fusion_.groups[loop.group].reduceAxes;
    std::erase_if(loop.axes, [&](int axis) { return ((reduceAxes >> axis) & 1U) != 0; });
    return loop;
  }

  Sibling loopToStore(NodeId id) {
    const std::vector<int> readers = readersOf(id);
    const NodeId reduction = grouping_.traitsOf(id).reduction;
    const uint32_t reduced = reduction >= 0 ? rowOf(graph_, reduction).reduced : 0;
    if (reduced != 0) {
      const NodeId operand = graph_[reduction].operands[0];
      if (reduction == id) return rowsOf(loopOver(operand, reduced, readers));
      // Work on a reduction's result follows it, if another reduction has made that loop already.
      const Shape rows = withoutUnitAxes(shapeOf(reduction));
      if (!rows.empty() && rows == withoutUnitAxes(shapeOf(id))) {
        if (const std::optional<Sibling> loop = joinLoopOver(operand, reduced, readers))
          return rowsOf(*loop);
      }
    }
    const bool needsOwnLoop = reduction == id || classOf(id) == PrimitiveClass::Contract;
    return needsOwnLoop ? newLoop(shapeOf(id), readers) : loopOver(id, 0, readers);
  }

  // Gives the node a use of its own, which computes and stores it.
  void store(NodeId id) {
    const Sibling loop = loopToStore(id);
    const MapId map = fusion_.maps.follow(shapeOf(id), loop.axes);
    const int use = grouping_.request(id, loop.group, map);
    if (!fusion_.uses[use].computed) compute(use);
    fusion_.groups[loop.group].roots.push_back({use, id, map});
  }

  void requireInMemory(NodeId id, std::span<const int> readers) {
    demands_[id].inMemory = true;
    demands_[id].readers.insert(demands_[id].readers.end(), readers.begin(), readers.end());
  }

  void placeView(NodeId id) {
    const NodeId source = graph_[id].operands[0];
    if (const std::optional<IndexMap>& view = grouping_.traitsOf(id).view) {
      for (const int use : grouping_.usesOf(id)) compute(use);
      if (!demands_[id].inMemory) return;
      if (!keepsLayout(*view, shapeOf(id), shapeOf(source))) return store(id);
    }
    fusion_.holder[id] = source;
    requireInMemory(source, readersOf(id));
  }

  void placeWrites(NodeId id) {
    const Node& node = graph_[id];
    const std::vector<Write> writes = node.primitive->writes(graph_, node);
    std::vector<int> readers = readersOf(id);
    for (size_t index = writes.size(); index-- > 0;) {
      const Write& write = writes[index];
      const NodeId operand = node.operands[write.operand];
      const Shape& shape = write.box.empty() ? shapeOf(operand) : write.box;
      const bool isAlone = write.overlays || !write.box.empty();
      const Sibling loop = isAlone ? newLoop(shape, readers) : loopOver(operand, 0, readers);
      const MapId map = fusion_.maps.follow(shape, loop.axes);
      Root root{grouping_.request(operand, loop.group, map), id,
                fusion_.maps.through(map, write.map, node.type.shape)};
      if (write.indices >= 0) {
        root.indices = grouping_.request(node.operands[write.indices], loop.group, map);
      }
      root.indexedAxis = write.indexedAxis;
      root.accumulates = write.accumulates;
      fusion_.groups[loop.group].roots.push_back(root);
      if (!write.overlays) continue;
      // Earlier writes must land first; this one already runs before the other readers.
      readers = {loop.group};
      if (write.accumulates || write.indices >= 0) {
        fusion_.groups[loop.group].kind = kernel::Kind::Scatter;
      }
    }
  }

  void placeWhole(NodeId id) {
    const int group = newLoop({}, readersOf(id)).group;
    fusion_.groups[group].whole = id;
    for (const NodeId operand : graph_[id].operands) requireInMemory(operand, {&group, 1});
  }

  const Graph& graph_;
  Grouping grouping_;
  Fusion& fusion_ = grouping_.fusion;
  std::vector<Demand> demands_;
  // By family, and then those of all scalars.
  std::vector<std::vector<Sibling>> siblings_;
  GroupOrder order_;
};

}  // namespace

Fusion fuse(const Graph& graph) { return Fuser(graph).run(); }

}  // namespace treejit
