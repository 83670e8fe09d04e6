// Writes the kernel of one fusion group.
#include <algorithm>
#include <utility>

#include "base/hash_index.h"
#include "compile/draft.h"

namespace treejit {
namespace {

using kernel::noValue;
using kernel::Opcode;
using kernel::ValueId;

Opcode combinerOf(const Node& node) {
  const Opcode opcode = node.primitive->opcode;
  if (node.type.dtype != DType::Bool) return opcode;
  return opcode == Opcode::Add || opcode == Opcode::Max ? Opcode::Or : Opcode::And;
}

class GroupLowering {
 public:
  GroupLowering(const Graph& graph, const Fusion& fusion, const Group& group,
                std::span<const int> bufferOf)
      : graph_(graph), fusion_(fusion), group_(group), bufferOf_(bufferOf) {}

  Draft run() && {
    draft_.kernel.kind = group_.kind;
    draft_.kernel.extents = group_.extents;
    // Program order keeps each value close to its users. Leaves and views wait until needed.
    std::vector<std::pair<NodeId, int>> computed;
    for (const int number : group_.uses) {
      const Use& use = fusion_.uses[number];
      const Node& node = graph_[use.node];
      if (use.computed && node.primitive->kind != PrimitiveClass::View &&
          !isGenerator(node.primitive->kind)) {
        computed.emplace_back(use.node, number);
      }
    }
    std::ranges::sort(computed);
    for (const auto& [node, number] : computed) valueOf(number);
    for (size_t index = group_.roots.size(); index-- > 0;) addStore(group_.roots[index]);
    orderAxes();
    return std::move(draft_);
  }

 private:
  [[nodiscard]] const Use& underViews(int number) const {
    const Use* use = &fusion_.uses[number];
    while (use->computed && graph_[use->node].primitive->kind == PrimitiveClass::View) {
      use = &fusion_.uses[use->operands[0]];
    }
    return *use;
  }

  ValueId valueOf(int number) {
    const Use& use = underViews(number);
    const size_t key = &use - fusion_.uses.data();
    if (const ValueId known = values_[key]; known != HashIndex::none) return known;
    const ValueId value = use.computed ? compute(use) : load(use);
    return values_[key] = value;
  }

  ValueId sizeValue(const Dim& size) {
    if (size.isConstant())
      return builder_.bits(DType::Int32, static_cast<uint32_t>(size.constant()));
    const auto index = std::ranges::find(draft_.parameters, size) - draft_.parameters.begin();
    if (index == std::ssize(draft_.parameters)) draft_.parameters.push_back(size);
    return builder_.add({.opcode = Opcode::Parameter,
                         .type = DType::Int32,
                         .immediate = static_cast<uint64_t>(index)});
  }

  // Gives the access, and the stride of `gatherAxis`.
  std::pair<int, Dim> accessOf(NodeId id, MapId map, bool isPrivate = false) {
    const TensorType& type = graph_[id].type;
    const int key = (bufferOf_[id] * dtypeCount) + static_cast<int>(type.dtype);
    const auto fresh = static_cast<int>(draft_.buffers.size());
    const int slot = isPrivate ? fresh : slots_.intern(key, fresh, [](int) { return true; });
    if (slot == fresh) {
      draft_.buffers.push_back(bufferOf_[id]);
      draft_.kernel.buffers.push_back(type.dtype);
    }
    const bool isGathered = (fusion_.maps.axes(map) >> gatherAxis) != 0;
    const auto rank = static_cast<int>(group_.extents.size());
    AffineIndex index =
        flatIndex(fusion_.maps[map], type.shape, isGathered ? gatherAxis + 1 : rank);
    const Dim gatherStride = isGathered ? index.steps.back() : 0;
    index.steps.resize(rank);
    return {builder_.access({slot, index.offset, std::move(index.steps)}), gatherStride};
  }

  ValueId clampedOffset(int indices, const Dim& length, const Dim& stride) {
    const ValueId index = valueOf(indices);
    const ValueId below = builder_.apply(Opcode::Min, index, sizeValue(length - 1));
    const ValueId clamped = builder_.apply(Opcode::Max, below, sizeValue(0));
    return builder_.apply(Opcode::Mul, clamped, sizeValue(stride));
  }

  ValueId loadAt(NodeId id, int access, ValueId offset) {
    return builder_.add({Opcode::Load,
                         kernel::valueTypeOf(graph_[id].type.dtype),
                         {offset, noValue, noValue},
                         static_cast<uint64_t>(access)});
  }

  // A contraction's loads get buffers of their own, so that nothing else can share them.
  ValueId load(const Use& use) {
    return loadAt(use.node, accessOf(use.node, use.map, use.addressed).first, noValue);
  }

  ValueId gather(const Use& use) {
    const Node& node = graph_[use.node];
    const std::vector<int64_t>& axes = node.attributes.integers;
    const Dim& length =
        graph_[node.operands[0]].type.shape[std::ranges::find(axes, -1) - axes.begin()];
    const Use& source = underViews(use.operands[0]);
    const auto [access, stride] = accessOf(source.node, source.map);
    return loadAt(source.node, access, clampedOffset(use.operands[1], length, stride));
  }

  ValueId position(const AffineIndex& index) {
    ValueId sum = sizeValue(index.offset);
    for (size_t axis = 0; axis < index.steps.size(); ++axis) {
      if (index.steps[axis] == 0) continue;
      const ValueId along =
          builder_.add({.opcode = Opcode::Index, .type = DType::Int32, .immediate = axis});
      sum = builder_.apply(Opcode::Add,
                           builder_.apply(Opcode::Mul, along, sizeValue(index.steps[axis])), sum);
    }
    return sum;
  }

  // Narrow integers are computed as Int32, so each result is cut back to its dtype's range.
  ValueId wrap(ValueId value, DType dtype) {
    const int bits = 8 * byteSize(dtype);
    if (!isInteger(dtype) || bits >= 32) return value;
    if (!isSigned(dtype)) return builder_.apply(Opcode::And, value, sizeValue((1 << bits) - 1));
    const ValueId spare = sizeValue(32 - bits);
    return builder_.apply(Opcode::ShiftRight, builder_.apply(Opcode::ShiftLeft, value, spare),
                          spare);
  }

  ValueId compute(const Use& use) {
    const Node& node = graph_[use.node];
    const DType type = kernel::valueTypeOf(node.type.dtype);
    switch (node.primitive->kind) {
      case PrimitiveClass::Constant:
        return builder_.bits(type, static_cast<uint64_t>(node.attributes.integers[0]));
      case PrimitiveClass::Size: return sizeValue(node.attributes.dims[0]);
      case PrimitiveClass::Iota: return position(fusion_.maps[use.map][0]);
      case PrimitiveClass::Gather: return gather(use);
      default: break;
    }
    std::vector<ValueId> operands;
    for (const int operand : use.operands) operands.push_back(valueOf(operand));
    if (node.primitive->kind == PrimitiveClass::Contract) {
      return builder_.apply(Opcode::Contract, operands[0], operands[1]);
    }
    if (node.primitive->kind == PrimitiveClass::Elementwise) {
      return wrap(node.primitive->scalar(builder_, graph_, node, operands), node.type.dtype);
    }
    const Opcode combiner = combinerOf(node);
    const bool combinesNothing = withoutUnitAxes(node.type.shape).size() ==
                                 withoutUnitAxes(graph_[node.operands[0]].type.shape).size();
    if (combinesNothing) {
      return builder_.apply(combiner, operands[0], builder_.bits(type, identityOf(combiner, type)));
    }
    return wrap(builder_.add({Opcode::Reduce,
                              type,
                              {operands[0], noValue, noValue},
                              static_cast<uint64_t>(combiner)}),
                node.type.dtype);
  }

  void addStore(const Root& root) {
    kernel::Store store{accessOf(root.target, root.map).first, valueOf(root.use)};
    store.inRow = (fusion_.maps.axes(fusion_.uses[root.use].map) & group_.reduceAxes) != 0;
    store.accumulates = root.accumulates;
    if (root.indices >= 0) {
      const Shape& shape = graph_[root.target].type.shape;
      store.offset = clampedOffset(root.indices, shape[root.indexedAxis],
                                   rowMajorStrides(shape)[root.indexedAxis]);
    }
    draft_.kernel.stores.push_back(store);
  }

  void orderAxes() {
    kernel::Kernel& kernel = draft_.kernel;
    // Rows that were set aside for a reduction that then went elsewhere are ordinary axes.
    const bool needsRows =
        !std::ranges::all_of(kernel.stores, &kernel::Store::inRow) ||
        std::ranges::count(kernel.body, Opcode::Reduce, &kernel::Instruction::opcode) != 0;
    const uint32_t reduceAxes = needsRows ? group_.reduceAxes : 0;
    std::vector<int> axes;
    std::vector<int> reduced;
    for (int axis = 0; axis < kernel.axisCount(); ++axis) {
      (((reduceAxes >> axis) & 1U) != 0 ? reduced : axes).push_back(axis);
    }
    if (axes.empty()) axes.push_back(-1);
    const auto parallelCount = static_cast<int>(axes.size());
    axes.insert(axes.end(), reduced.begin(), reduced.end());
    selectAxes(kernel, axes, parallelCount);
  }

  const Graph& graph_;
  const Fusion& fusion_;
  const Group& group_;
  std::span<const int> bufferOf_;
  Draft draft_;
  kernel::Builder builder_{draft_.kernel};
  HashIndex values_;
  HashIndex slots_;
};

Draft lowerRoutine(const Graph& graph, NodeId id, std::span<const int> bufferOf) {
  const Node& node = graph[id];
  const kernel::Routine routine = node.primitive->routine;
  const Shape& shape = node.type.shape;
  const bool isMatrix = routine == kernel::Routine::Cholesky || routine == kernel::Routine::Solve;
  const bool hasColumns =
      routine == kernel::Routine::RunningSum && !node.attributes.integers.empty();
  const size_t batchRank =
      shape.size() - (hasColumns ? -node.attributes.integers[0] : (isMatrix ? 2 : 1));

  Draft draft;
  kernel::Kernel& kernel = draft.kernel;
  kernel.kind = kernel::Kind::Routine;
  kernel.routine = routine;
  kernel.parallelCount = 1;
  kernel.extents = {elementCount(std::span(shape).first(batchRank)), shape[batchRank]};
  if (routine == kernel::Routine::Solve || hasColumns) {
    kernel.extents.push_back(elementCount(std::span(shape).subspan(batchRank + 1)));
  }
  std::vector<NodeId> tensors = node.operands;
  tensors.push_back(id);
  for (const NodeId tensor : tensors) {
    kernel.buffers.push_back(graph[tensor].type.dtype);
    draft.buffers.push_back(bufferOf[tensor]);
  }
  return draft;
}

}  // namespace

Draft lowerGroup(const Graph& graph, const Fusion& fusion, const Group& group,
                 std::span<const int> bufferOf) {
  if (group.whole >= 0) return lowerRoutine(graph, group.whole, bufferOf);
  return GroupLowering(graph, fusion, group, bufferOf).run();
}

}  // namespace treejit
