// Follows where a kernel's accesses, and its kept values, are as the loops move.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "backend/wasm/memory.h"
#include "kernel/schedule.h"

namespace treejit::wasm {

// The parameters of a kernel's function, which are those of `Executable::run`.
constexpr Local argumentsLocal{0};
constexpr Local beginLocal{1};
constexpr Local endLocal{2};
constexpr Local scratchLocal{3};

// More addresses or parameters than this are read where they are used. Held throughout, they would
// be spilled anyway, and the engine's register allocation would take quadratic time.
constexpr int mostHeld = 32;

class Addresses {
 public:
  // Emits the start of the function. A kept value takes `keptLanes` elements at each position of
  // the row. Without a vector axis, `vectorAxis` is -1.
  Addresses(Assembler& code, const kernel::Kernel& kernel, const kernel::Schedule& schedule,
            int vectorAxis, int keptLanes);

  [[nodiscard]] int32_t offsetOfParameter(int parameter) const;
  // Only for the start of the function.
  Scalar size(const Dim& dim);

  // Inside a loop, moves everything to `position` along `axis`, until the matching `leave`.
  void enter(int axis, Scalar position);
  void leave() { bases_.resize(bases_.size() - streams_.size()); }
  [[nodiscard]] Scalar positionAlong(int axis) const { return positions_[axis]; }

  Place ofAccess(int access) { return placeOf(accesses_[access]); }
  Place ofKept(kernel::ValueId value) { return placeOf(kept_[value]); }

 private:
  // Accesses that are a fixed distance apart share a stream, and so an address register.
  struct Stream {
    DType element;
    // In bytes.
    std::vector<Scalar> strides;
    Scalar laneStep;
    // If set, the stream is not followed: each use works its address out from this access.
    const kernel::Access* origin = nullptr;
  };
  struct Member {
    int stream = 0;
    int32_t offset = 0;
  };

  void addAccesses(int vectorAxis);
  void addKept(const kernel::Schedule& schedule, int vectorAxis, int keptLanes);
  Place placeOf(Member member);
  Scalar startOf(const kernel::Access& access);

  Assembler* code_;
  const kernel::Kernel* kernel_;
  // 0 until it is read.
  std::vector<Scalar> parameters_;
  std::vector<Scalar> positions_;
  std::vector<Stream> streams_;
  std::vector<Member> accesses_;
  std::vector<Member> kept_;
  // For each open loop, the address of each stream.
  std::vector<Scalar> bases_;
};

}  // namespace treejit::wasm
