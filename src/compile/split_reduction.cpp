#include <algorithm>
#include <bit>
#include <numeric>
#include <optional>
#include <utility>

#include "compile/draft.h"
#include "kernel/schedule.h"

namespace treejit {
namespace {

using kernel::Builder;
using kernel::Instruction;
using kernel::Kernel;
using kernel::Opcode;
using kernel::ValueId;

// Instructions in a piece: enough to dwarf the work of starting and finishing it.
constexpr int64_t pieceWork = 1 << 17;
constexpr int64_t minPiecePositions = 2048;
// With this many rows, threads share the rows instead.
constexpr int64_t enoughRows = 16;
// A column's partial result is stored and loaded again, so it should stand for many rows.
constexpr int64_t minColumnPiece = 32;
constexpr int64_t typicalSymbolicSize = 64;

int64_t likelySize(const Dim& size) {
  return std::max<int64_t>(1, size.substitute([](int) { return typicalSymbolicSize; }).constant());
}

// The length of a piece along the first reduce axis, if the kernel should be split.
std::optional<int64_t> pieceLength(const Kernel& kernel) {
  if (kernel.kind != kernel::Kind::Loop || kernel.reduceAxes() == 0) return std::nullopt;
  const std::span<const Dim> extents = kernel.extents;
  const int64_t rows = likelySize(elementCount(extents.first(kernel.parallelCount)));
  const bool walksColumns = kernel.vectorAxis < kernel.parallelCount;
  if (!walksColumns && rows >= enoughRows) return std::nullopt;

  const int64_t positions = std::max(minPiecePositions, pieceWork / std::ssize(kernel.body));
  const int64_t inner = likelySize(elementCount(extents.subspan(kernel.parallelCount + 1)));
  const auto length = static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(
      walksColumns ? std::max({int64_t{1}, positions / inner / rows, minColumnPiece / inner})
                   : std::max<int64_t>(1, positions / inner))));
  const Dim& total = extents[kernel.parallelCount];
  if (total.isConstant() && total.constant() <= 2 * length) return std::nullopt;
  const kernel::Schedule schedule = scheduleKernel(kernel);
  if (schedule.stages.size() != 1 || schedule.stages[0].reductions.empty()) return std::nullopt;
  return length;
}

// Runs the rows of `whole` piece by piece, and stores each reduction in a new buffer.
Draft partialsOf(Draft whole, int64_t length, const Dim& pieces, std::vector<PlanBuffer>& buffers) {
  Kernel& kernel = whole.kernel;
  const bool hasRows = kernel.extents[0] != 1;
  std::vector<int> axes(kernel.extents.size() + (hasRows ? 1 : 0));
  std::iota(axes.begin(), axes.end(), hasRows ? -1 : 0);
  selectAxes(kernel, axes, kernel.parallelCount + (hasRows ? 1 : 0));
  const int cut = kernel.parallelCount;
  kernel.extents[0] = pieces;
  kernel.splitTotal = std::exchange(kernel.extents[cut], length);
  for (kernel::Access& access : kernel.accesses) access.strides[0] = access.strides[cut] * length;

  std::erase_if(kernel.stores, [](const kernel::Store& store) { return !store.inRow; });
  const std::span<const Dim> parallel = std::span(kernel.extents).first(cut);
  std::vector<Dim> strides = rowMajorStrides(parallel);
  strides.resize(kernel.extents.size());
  for (ValueId value = 0; value < std::ssize(kernel.body); ++value) {
    if (kernel.body[value].opcode != Opcode::Reduce) continue;
    kernel.stores.push_back({static_cast<int>(kernel.accesses.size()), value});
    kernel.accesses.push_back({static_cast<int>(kernel.buffers.size()), 0, strides});
    kernel.buffers.push_back(kernel.body[value].type);
    whole.buffers.push_back(static_cast<int>(buffers.size()));
    buffers.push_back({kernel.body[value].type, elementCount(parallel)});
  }

  kernel = rewriteBody(kernel, [&](Builder& builder, Instruction instruction) {
    const ValueId value = builder.add(instruction);
    if (instruction.opcode != Opcode::Index || std::cmp_not_equal(instruction.immediate, cut)) {
      return value;
    }
    instruction.immediate = 0;
    const ValueId start =
        builder.apply(Opcode::Mul, builder.add(instruction), builder.bits(DType::Int32, length));
    return builder.apply(Opcode::Add, value, start);
  });
  return whole;
}

// The rest of `whole`, with each reduction running over its buffer of partial results.
Draft totalsOf(Draft whole, const Dim& pieces, int firstPartial) {
  Kernel& kernel = whole.kernel;
  std::erase_if(kernel.stores, [](const kernel::Store& store) { return store.inRow; });
  const std::span<const Dim> parallel = std::span(kernel.extents).first(kernel.parallelCount);
  std::vector<Dim> strides = rowMajorStrides(parallel);
  strides.push_back(elementCount(parallel));
  if (kernel.extents[0] == 1) strides[0] = 0;
  strides.resize(kernel.extents.size());

  auto nextAccess = static_cast<uint64_t>(kernel.accesses.size());
  for (const Instruction& instruction : kernel.body) {
    if (instruction.opcode != Opcode::Reduce) continue;
    kernel.accesses.push_back({static_cast<int>(kernel.buffers.size()), 0, strides});
    kernel.buffers.push_back(instruction.type);
    whole.buffers.push_back(firstPartial++);
  }
  kernel = rewriteBody(kernel, [&](Builder& builder, Instruction instruction) {
    if (instruction.opcode == Opcode::Reduce) {
      instruction.operands[0] = builder.add(
          {.opcode = Opcode::Load, .type = instruction.type, .immediate = nextAccess++});
    }
    return builder.add(instruction);
  });
  std::vector<int> axes(kernel.parallelCount + 1);
  std::iota(axes.begin(), axes.end(), 0);
  selectAxes(kernel, axes, kernel.parallelCount);
  kernel.extents.back() = pieces;
  return whole;
}

}  // namespace

std::vector<Draft> splitReduction(Draft draft, std::vector<PlanBuffer>& buffers) {
  std::vector<Draft> drafts;
  if (const std::optional<int64_t> length = pieceLength(draft.kernel)) {
    const Dim pieces = ceilDivide(draft.kernel.extents[draft.kernel.parallelCount], *length);
    const auto firstPartial = static_cast<int>(buffers.size());
    const bool walksColumns = draft.kernel.vectorAxis < draft.kernel.parallelCount;
    drafts.push_back(partialsOf(draft, *length, pieces, buffers));
    Kernel& partials = drafts[0].kernel;
    partials.vectorAxis = (walksColumns ? partials.parallelCount : partials.axisCount()) - 1;
    draft = totalsOf(std::move(draft), pieces, firstPartial);
    chooseVectorAxis(draft.kernel);
  }
  drafts.push_back(std::move(draft));
  return drafts;
}

}  // namespace treejit
