#include "compile/plan_memory.h"

#include <algorithm>

#include "base/checked.h"

namespace treejit {
namespace {

constexpr int64_t alignment = 16;
// Looking at only the latest gaps keeps planning linear, and those are the ones still in cache.
constexpr size_t gapsTried = 32;

struct Gap {
  int64_t offset;
  int64_t bytes;
};

class Arena {
 public:
  int64_t take(int64_t bytes) {
    Gap* best = nullptr;
    for (Gap& gap : recentGaps()) {
      if (gap.bytes >= bytes && (best == nullptr || gap.bytes <= best->bytes)) best = &gap;
    }
    const int64_t offset = best != nullptr ? best->offset : top_;
    if (best == nullptr) {
      top_ += bytes;
      peak_ = std::max(peak_, top_);
    } else if (best->bytes == bytes) {
      remove(*best);
    } else {
      *best = {offset + bytes, best->bytes - bytes};
    }
    return offset;
  }

  void give(Gap freed) {
    const auto touches = [&](const Gap& gap) {
      return gap.offset + gap.bytes == freed.offset || freed.offset + freed.bytes == gap.offset;
    };
    for (;;) {
      const std::span<Gap> recent = recentGaps();
      const auto neighbour = std::ranges::find_if(recent, touches);
      if (neighbour == recent.end()) break;
      freed = {std::min(freed.offset, neighbour->offset), freed.bytes + neighbour->bytes};
      remove(*neighbour);
    }
    if (freed.offset + freed.bytes == top_) {
      top_ = freed.offset;
    } else {
      gaps_.push_back(freed);
    }
  }

  [[nodiscard]] int64_t peak() const { return peak_; }

 private:
  std::span<Gap> recentGaps() { return std::span(gaps_).last(std::min(gaps_.size(), gapsTried)); }
  void remove(const Gap& gap) { gaps_.erase(gaps_.begin() + (&gap - gaps_.data())); }

  std::vector<Gap> gaps_;
  int64_t top_ = 0;
  int64_t peak_ = 0;
};

}  // namespace

MemoryLayout planMemory(const Plan& plan, std::span<const int64_t> symbols) {
  MemoryLayout layout;
  for (const PlanBuffer& buffer : plan.buffers) {
    layout.bytes.push_back(checkedByteCount(buffer.dtype, buffer.count.evaluate(symbols)));
  }
  layout.offsets.assign(plan.buffers.size(), 0);

  Arena arena;
  std::vector<uint8_t> isHeld(plan.buffers.size());
  const auto room = [&](int buffer) {
    return buffer < plan.inputCount + plan.outputCount ? 0
                                                       : roundUp(layout.bytes[buffer], alignment);
  };
  for (int step = 0; step < std::ssize(plan.steps); ++step) {
    for (const int buffer : plan.steps[step].buffers) {
      if (room(buffer) == 0 || isHeld[buffer] != 0) continue;
      isHeld[buffer] = 1;
      layout.offsets[buffer] = arena.take(room(buffer));
    }
    for (const int buffer : plan.steps[step].buffers) {
      if (isHeld[buffer] == 0 || plan.buffers[buffer].lastStep != step) continue;
      isHeld[buffer] = 0;
      arena.give({layout.offsets[buffer], room(buffer)});
    }
  }
  layout.arenaBytes = arena.peak();
  return layout;
}

}  // namespace treejit
