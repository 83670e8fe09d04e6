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
  void leave() { bases_.pop_back(); }

  [[nodiscard]] Place ofAccess(int access) const { return placeOf(accesses_[access]); }
  [[nodiscard]] Place ofKept(kernel::ValueId value) const { return placeOf(kept_[value]); }

 private:
  // Accesses that are a fixed distance apart share a stream, and so an address register.
  struct Stream {
    DType element;
    // In bytes.
    std::vector<Scalar> strides;
    Scalar laneStep;
  };
  struct Member {
    int stream = 0;
    int32_t offset = 0;
  };

  void addAccesses(int vectorAxis);
  void addKept(const kernel::Schedule& schedule, int vectorAxis, int keptLanes);
  [[nodiscard]] Place placeOf(Member member) const;

  Assembler* code_;
  const kernel::Kernel* kernel_;
  std::vector<Local> parameters_;
  std::vector<Stream> streams_;
  std::vector<Member> accesses_;
  std::vector<Member> kept_;
  // For each open loop, the address of each stream.
  std::vector<std::vector<Scalar>> bases_;
};

}  // namespace treejit::wasm
