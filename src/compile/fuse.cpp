// Walks from the outputs to the inputs. By the time it reaches a node, every kernel that wants
// the node has said at which positions. The node is then computed inside all of them, or else
// stored by one: a kernel that wants it anyway, a sibling over the same elements, or a new one.
#include <algorithm>
#include <bit>
#include <numeric>
#include <unordered_map>
#include <utility>

#include "base/error.h"
#include "compile/fusion.h"
#include "compile/group_order.h"
#include "compile/node_traits.h"

namespace treejit {
namespace {

// Costs are in instructions per element.
constexpr int storeAndLoadCost = 12;
constexpr int gatherCost = 8;
// Engines compile large functions slowly, and spill their registers.
constexpr int maxGroupCost = 4000;
constexpr size_t maxGroupRoots = 256;
// Work done once per row fills one lane only, so little of it may follow a row's reduction.
constexpr int maxEpilogueCost = 32;
constexpr size_t maxCopies = 4;
constexpr size_t siblingsTried = 4;
constexpr NodeId scalarFamily = -1;

// A loop over the elements of some shape, which other nodes of its family may join.
struct Sibling {
  int group;
  // The loop axis for each axis of that shape, less those of size 1.
  std::vector<int> axes;
};

// What the nodes after it ask of a node.
struct Demand {
  std::vector<int> uses;
  bool inMemory = false;
  // Groups that read its buffer without a use: through an alias, or as a routine.
  std::vector<int> readers;
};

// A reduction's axes, split into those that it keeps and those that it combines.
struct Row {
  Shape extents;
  // Over the operand's axes, less those of size 1.
  uint32_t reduced = 0;
  int rank = 0;

  [[nodiscard]] bool isTrailing() const {
    return reduced == 0 || std::countr_zero(reduced) + std::popcount(reduced) == rank;
  }
};

bool reduces(const Node& node, size_t axis) {
  return std::ranges::count(node.attributes.integers, static_cast<int64_t>(axis)) != 0;
}

std::vector<int> axesIn(uint32_t mask) {
  std::vector<int> axes;
  for (; mask != 0; mask &= mask - 1) axes.push_back(std::countr_zero(mask));
  return axes;
}

class Fuser {
 public:
  explicit Fuser(const Graph& graph)
      : graph_(graph), traits_(findTraits(graph)), demands_(graph.size()) {
    fusion_.holder.resize(graph.size());
    std::iota(fusion_.holder.begin(), fusion_.holder.end(), 0);
  }

  Fusion run() && {
    for (const NodeId output : graph_.outputs) demands_[output].inMemory = true;
    for (NodeId id = graph_.size(); id-- > 0;) {
      if (demands_[id].inMemory || !demands_[id].uses.empty()) place(id);
      demands_[id] = {};
    }
    for (NodeId& holder : fusion_.holder) holder = fusion_.holder[holder];
    fusion_.order = order_.runningOrder();
    return std::move(fusion_);
  }

 private:
  [[nodiscard]] const Shape& shapeOf(NodeId id) const { return graph_[id].type.shape; }
  [[nodiscard]] PrimitiveClass classOf(NodeId id) const { return graph_[id].primitive->kind; }
  [[nodiscard]] int costOf(NodeId id) const {
    return classOf(id) == PrimitiveClass::Gather ? gatherCost : graph_[id].primitive->cost;
  }
  Use& use(int number) { return fusion_.uses[number]; }
  Group& groupOf(int number) { return fusion_.groups[use(number).group]; }

  void place(NodeId id) {
    if (isCall(classOf(id))) return placeWhole(id);
    switch (classOf(id)) {
      case PrimitiveClass::Result: return requireInMemory(graph_[id].operands[0], readersOf(id));
      case PrimitiveClass::Input: return;
      case PrimitiveClass::View: return placeView(id);
      case PrimitiveClass::Assemble: return placeWrites(id);
      case PrimitiveClass::Routine: return placeWhole(id);
      default:
        if (!tryComputeEverywhere(id) && !tryStoreFromUser(id)) store(id, readersOf(id));
    }
  }

  // Uses

  int request(NodeId id, int group, MapId map, bool addressed = false) {
    std::vector<int>& known = demands_[id].uses;
    // Recent uses are the likely twins, and a missed one only costs a load or a store.
    for (size_t index = known.size(); index-- > 0 && index + 4 * maxCopies > known.size();) {
      const Use& other = use(known[index]);
      if (other.group == group && other.map == map && other.addressed == addressed) {
        return known[index];
      }
    }
    const auto number = static_cast<int>(fusion_.uses.size());
    fusion_.uses.push_back({.node = id, .group = group, .map = map, .addressed = addressed});
    fusion_.groups[group].uses.push_back(number);
    known.push_back(number);
    return number;
  }

  void addOperand(int user, size_t slot, MapId map, bool addressed = false) {
    const int operand =
        request(graph_[use(user).node].operands[slot], use(user).group, map, addressed);
    use(operand).consumerAxes |= use(user).consumerAxes | fusion_.maps.axes(use(user).map);
    use(user).operands.push_back(operand);
  }

  void addOperand(int user, size_t slot, IndexMap map, bool addressed) {
    const Shape& shape = shapeOf(graph_[use(user).node].operands[slot]);
    addOperand(user, slot, fusion_.maps.intern(std::move(map), shape), addressed);
  }

  // Makes a use's group compute the node, and asks for its operands there.
  void compute(int user) {
    const NodeId id = use(user).node;
    const Node& node = graph_[id];
    const MapId map = use(user).map;
    use(user).computed = true;
    if (classOf(id) == PrimitiveClass::View) {
      const MapId through = fusion_.maps.through(map, *traits_[id].view, shapeOf(node.operands[0]));
      return addOperand(user, 0, through, use(user).addressed);
    }
    groupOf(user).cost += costOf(id);
    switch (classOf(id)) {
      case PrimitiveClass::Reduce: return computeReduction(user);
      case PrimitiveClass::Contract: return computeContraction(user);
      case PrimitiveClass::Gather: {
        IndexMap source;
        for (const int64_t axis : node.attributes.integers) {
          source.push_back(axis < 0 ? alongAxis(gatherAxis) : fusion_.maps[map][axis]);
        }
        addOperand(user, 0, std::move(source), true);
        return addOperand(user, 1, map);
      }
      default:
        claimRows(groupOf(user), fusion_.maps.axes(map), id);
        for (size_t slot = 0; slot < node.operands.size(); ++slot) addOperand(user, slot, map);
    }
  }

  // Reductions

  [[nodiscard]] Row rowOf(NodeId id) const {
    Row row;
    const Shape& shape = shapeOf(graph_[id].operands[0]);
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      if (shape[axis] == 1) continue;
      if (reduces(graph_[id], axis)) {
        row.extents.push_back(shape[axis]);
        row.reduced |= 1U << static_cast<uint32_t>(row.rank);
      }
      ++row.rank;
    }
    return row;
  }

  // Whether a loop could treat its leading `axes` as rows, and the others as their elements.
  static bool couldSplitRows(const Group& group, uint32_t axes) {
    return group.kind == kernel::Kind::Loop && group.reduceAxes == 0 && axes != 0 &&
           axes != group.allAxes() && std::has_single_bit(axes + 1);
  }

  void claimRows(Group& group, uint32_t axes, NodeId id) {
    if (traits_[id].followsReduction && couldSplitRows(group, axes)) {
      group.reduceAxes = group.allAxes() & ~axes;
    }
  }

  bool fitsReduction(int user) {
    const Group& group = groupOf(user);
    const uint32_t axes = fusion_.maps.axes(use(user).map);
    const Row row = rowOf(use(user).node);
    if (group.kind != kernel::Kind::Loop || axes == 0) return false;
    if (group.reduceAxes == 0 && axes == group.allAxes()) {
      return group.cost <= maxEpilogueCost || !row.isTrailing();
    }
    if (axes != group.parallelAxes() && !couldSplitRows(group, axes)) return false;
    // A second pass over a row pays only where the row lies together in memory.
    if ((use(user).consumerAxes & ~axes) != 0 && !row.isTrailing()) return false;
    Shape extents;
    for (const int axis : axesIn(group.allAxes() & ~axes)) extents.push_back(group.extents[axis]);
    return extents == row.extents;
  }

  static void addReduceAxes(Group& group, std::span<const Dim> extents) {
    const uint32_t before = group.allAxes();
    for (const Dim& extent : extents) {
      if (extent != 1) group.extents.push_back(extent);
    }
    if (group.extents.size() >= gatherAxis) {
      fail(ErrorKind::Limit, "an operation loops over more than ", gatherAxis - 1,
           " axes. Merge some with reshape.");
    }
    group.reduceAxes = group.allAxes() & ~before;
  }

  // The map of a reduction's or contraction's operand. `kept` gives its other axes in turn.
  static IndexMap operandMap(const Shape& shape, uint32_t combined, const Group& group,
                             std::span<const AffineIndex> kept) {
    const std::vector<int> reduceAxes = axesIn(group.reduceAxes);
    IndexMap map;
    size_t nextKept = 0;
    size_t nextReduced = 0;
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      if (((combined >> axis) & 1U) == 0) {
        map.push_back(kept[nextKept++]);
      } else {
        map.push_back(shape[axis] == 1 ? AffineIndex{} : alongAxis(reduceAxes[nextReduced++]));
      }
    }
    return map;
  }

  void computeReduction(int user) {
    const NodeId id = use(user).node;
    const NodeId operand = graph_[id].operands[0];
    Group& group = groupOf(user);
    claimRows(group, fusion_.maps.axes(use(user).map), id);
    const bool isFirst = group.reduceAxes == 0;
    if (isFirst) addReduceAxes(group, rowOf(id).extents);
    uint32_t combined = 0;
    for (const int64_t axis : graph_[id].attributes.integers) combined |= 1U << axis;
    addOperand(user, 0, operandMap(shapeOf(operand), combined, group, fusion_.maps[use(user).map]),
               false);

    const MapId map = use(use(user).operands[0]).map;
    if (!isFirst || !fusion_.maps.covers(map, shapeOf(operand), group.extents)) return;
    Sibling sibling{use(user).group, {}};
    for (const AffineIndex& index : fusion_.maps[map]) {
      if (!index.steps.empty()) sibling.axes.push_back(static_cast<int>(index.steps.size()) - 1);
    }
    siblings_[familyOf(operand)].push_back(std::move(sibling));
  }

  void computeContraction(int user) {
    const Node& node = graph_[use(user).node];
    const Shape& left = shapeOf(node.operands[0]);
    const auto batchCount = static_cast<ptrdiff_t>(node.attributes.integers[0]);
    const auto innerCount = static_cast<size_t>(node.attributes.integers[1]);
    const size_t leftKept = left.size() - innerCount;
    const uint32_t inner = (1U << innerCount) - 1;
    Group& group = groupOf(user);
    group.kind = kernel::Kind::Matmul;
    addReduceAxes(group, std::span(left).last(innerCount));

    IndexMap kept = fusion_.maps[use(user).map];
    addOperand(user, 0, operandMap(left, inner << leftKept, group, kept), true);
    kept.erase(kept.begin() + batchCount, kept.begin() + static_cast<ptrdiff_t>(leftKept));
    addOperand(user, 1, operandMap(shapeOf(node.operands[1]), inner << batchCount, group, kept),
               true);
  }

  // Computing a node where it is wanted

  // Whether the group can compute the node without doing so many times for one element.
  bool fits(int user) {
    const NodeId id = use(user).node;
    const Group& group = groupOf(user);
    const uint32_t axes = fusion_.maps.axes(use(user).map);
    if (use(user).addressed) return false;
    if (traits_[id].costFromInputs <= (axes == 0 ? storeAndLoadCost : 1)) return true;
    if (group.cost > maxGroupCost ||
        fusion_.maps.revisits(use(user).map, shapeOf(id), group.extents)) {
      return false;
    }
    if (classOf(id) == PrimitiveClass::Reduce) return fitsReduction(user);
    if (classOf(id) == PrimitiveClass::Contract) {
      return group.kind == kernel::Kind::Loop && group.reduceAxes == 0 && axes == group.allAxes();
    }
    return axes == group.allAxes() ||
           (axes == group.parallelAxes() && (axes != 0 || group.kind == kernel::Kind::Matmul)) ||
           (traits_[id].followsReduction && couldSplitRows(group, axes));
  }

  // What a second computation of the node adds to a group, given what the group wants anyway.
  int costOfCopy(int user) {
    int cost = 0;
    std::vector<NodeId> pending{use(user).node};
    for (size_t next = 0; next < pending.size() && cost <= storeAndLoadCost; ++next) {
      const NodeId id = pending[next];
      const PrimitiveClass kind = classOf(id);
      if (kind == PrimitiveClass::Reduce || kind == PrimitiveClass::Contract) return costlyToRepeat;
      cost += costOf(id);
      if (kind != PrimitiveClass::Elementwise && kind != PrimitiveClass::Gather) continue;
      for (NodeId operand : graph_[id].operands) {
        if (isWantedLike(operand, user)) continue;
        const Dim count = elementCount(shapeOf(operand));
        while (traits_[operand].view) operand = graph_[operand].operands[0];
        // What is broadcast is in memory or in a register either way.
        const bool isWhole = elementCount(shapeOf(operand)) == count;
        if (isWhole && std::ranges::count(pending, operand) == 0) pending.push_back(operand);
      }
    }
    return cost;
  }

  bool isWantedLike(NodeId id, int user) {
    const Demand& demand = demands_[id];
    return demand.inMemory || demand.uses.size() > maxCopies ||
           std::ranges::any_of(demand.uses, [&](int other) {
             return use(other).group == use(user).group && use(other).map == use(user).map;
           });
  }

  bool tryComputeEverywhere(NodeId id) {
    const std::vector<int>& users = demands_[id].uses;
    if (demands_[id].inMemory ||
        !std::ranges::all_of(users, [&](int user) { return fits(user); })) {
      return false;
    }
    const bool isTrivial =
        traits_[id].costFromInputs <= (shapeOf(id).empty() ? storeAndLoadCost : 1);
    if (users.size() > 1 && !isTrivial) {
      if (users.size() > maxCopies) return false;
      // The last user is the earliest in the program, and the one that would store the node.
      int cost = 0;
      for (size_t index = 0; index + 1 < users.size(); ++index) cost += costOfCopy(users[index]);
      if (cost > storeAndLoadCost) return false;
    }
    for (const int user : users) compute(user);
    return true;
  }

  // Storing a node

  std::vector<int> readersOf(NodeId id, int exceptUse = -1) {
    std::vector<int> readers = demands_[id].readers;
    for (const int user : demands_[id].uses) {
      if (user != exceptUse && !use(user).computed) readers.push_back(use(user).group);
    }
    return readers;
  }

  bool tryStoreFromUser(NodeId id) {
    const std::vector<int>& users = demands_[id].uses;
    for (size_t index = users.size(); index-- > 0 && index + siblingsTried >= users.size();) {
      const int user = users[index];
      const Group& group = groupOf(user);
      const MapId map = use(user).map;
      const uint32_t axes = fusion_.maps.axes(map);
      const bool isWhole = axes == group.allAxes() || axes == group.parallelAxes() ||
                           (traits_[id].followsReduction && couldSplitRows(group, axes));
      if (group.kind != kernel::Kind::Scatter && group.roots.size() < maxGroupRoots && isWhole &&
          fits(user) && fusion_.maps.covers(map, shapeOf(id), group.extents) &&
          order_.tryRunBefore(use(user).group, readersOf(id, user))) {
        claimRows(groupOf(user), axes, id);
        compute(user);
        groupOf(user).roots.push_back({user, id, map});
        return true;
      }
    }
    return false;
  }

  [[nodiscard]] NodeId familyOf(NodeId id) const {
    return elementCount(shapeOf(id)) == 1 ? scalarFamily : traits_[id].family;
  }

  Sibling newLoop(const Shape& shape, std::span<const int> readers) {
    Sibling loop{static_cast<int>(fusion_.groups.size()), {}};
    fusion_.groups.push_back({.extents = withoutUnitAxes(shape)});
    loop.axes = axesIn(fusion_.groups.back().allAxes());
    order_.add(readers);
    return loop;
  }

  // A loop over the elements of a node that runs before `readers`, and that combines the
  // `reduced` ones of its axes if there are any.
  Sibling loopOver(NodeId id, uint32_t reduced, std::span<const int> readers) {
    const Shape extents = withoutUnitAxes(shapeOf(id));
    std::vector<Sibling>& family = siblings_[familyOf(id)];
    size_t tried = 0;
    for (size_t index = family.size(); index-- > 0 && index + 8 * siblingsTried > family.size();) {
      const Sibling& sibling = family[index];
      Group& group = fusion_.groups[sibling.group];
      const auto extentOf = [&](int axis) { return group.extents[axis]; };
      if (group.cost > maxGroupCost || group.roots.size() >= maxGroupRoots ||
          !std::ranges::equal(sibling.axes, extents, {}, extentOf)) {
        continue;
      }
      uint32_t reduceAxes = 0;
      for (const int axis : axesIn(reduced)) reduceAxes |= 1U << sibling.axes[axis];
      // The loop may have gained reduce axes since, and then it no longer is over this shape.
      const bool isSameLoop = group.extents.size() == extents.size();
      const bool suits =
          reduced == 0 || (isSameLoop && group.kind == kernel::Kind::Loop &&
                           (group.reduceAxes == 0 || group.reduceAxes == reduceAxes));
      if (!suits || tried++ >= siblingsTried || !order_.tryRunBefore(sibling.group, readers))
        continue;
      if (reduced != 0) group.reduceAxes = reduceAxes;
      return sibling;
    }
    family.push_back(newLoop(shapeOf(id), readers));
    fusion_.groups.back().reduceAxes = reduced;
    return family.back();
  }

  // Gives the node a use of its own, which computes and stores it.
  void store(NodeId id, std::span<const int> readers) {
    Sibling loop;
    if (classOf(id) == PrimitiveClass::Contract) {
      loop = newLoop(shapeOf(id), readers);
    } else if (classOf(id) != PrimitiveClass::Reduce) {
      loop = loopOver(id, 0, readers);
    } else if (const Row row = rowOf(id); row.reduced == 0) {
      loop = newLoop(shapeOf(id), readers);
    } else {
      loop = loopOver(graph_[id].operands[0], row.reduced, readers);
      const uint32_t reduceAxes = fusion_.groups[loop.group].reduceAxes;
      std::erase_if(loop.axes, [&](int axis) { return ((reduceAxes >> axis) & 1U) != 0; });
    }
    const MapId map = fusion_.maps.follow(shapeOf(id), loop.axes);
    const int user = request(id, loop.group, map);
    if (!use(user).computed) compute(user);
    fusion_.groups[loop.group].roots.push_back({user, id, map});
  }

  void requireInMemory(NodeId id, std::span<const int> readers) {
    demands_[id].inMemory = true;
    demands_[id].readers.insert(demands_[id].readers.end(), readers.begin(), readers.end());
  }

  [[nodiscard]] bool keepsLayout(NodeId id) const {
    const Shape& shape = shapeOf(id);
    const Shape& source = shapeOf(graph_[id].operands[0]);
    const AffineIndex index = flatIndex(*traits_[id].view, source, static_cast<int>(shape.size()));
    const std::vector<Dim> strides = rowMajorStrides(shape);
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      if (shape[axis] != 1 && index.steps[axis] != strides[axis]) return false;
    }
    return index.offset == 0 && elementCount(shape) == elementCount(source);
  }

  void placeView(NodeId id) {
    if (traits_[id].view) {
      for (const int user : demands_[id].uses) compute(user);
      if (!demands_[id].inMemory) return;
      if (!keepsLayout(id)) return store(id, readersOf(id));
    }
    fusion_.holder[id] = graph_[id].operands[0];
    requireInMemory(graph_[id].operands[0], readersOf(id));
  }

  void placeWrites(NodeId id) {
    const Node& node = graph_[id];
    const std::vector<Write> writes = node.primitive->writes(graph_, node);
    std::vector<int> readers = readersOf(id);
    for (size_t index = writes.size(); index-- > 0;) {
      const Write& write = writes[index];
      const NodeId operand = node.operands[write.operand];
      const Sibling loop =
          write.overlays ? newLoop(shapeOf(operand), readers) : loopOver(operand, 0, readers);
      const MapId map = fusion_.maps.follow(shapeOf(operand), loop.axes);
      Root root{request(operand, loop.group, map), id,
                fusion_.maps.through(map, write.map, node.type.shape)};
      if (write.indices >= 0) root.indices = request(node.operands[write.indices], loop.group, map);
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
  std::vector<NodeTraits> traits_;
  std::vector<Demand> demands_;
  std::unordered_map<NodeId, std::vector<Sibling>> siblings_;
  GroupOrder order_;
  Fusion fusion_;
};

}  // namespace

Fusion fuse(const Graph& graph) { return Fuser(graph).run(); }

}  // namespace treejit
