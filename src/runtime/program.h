// Runs plans on the CPU.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "backend/executable.h"
#include "kernel/plan.h"
#include "runtime/division.h"

namespace treejit {

// A plan with its kernels made ready by a back end.
struct Program {
  Program(std::shared_ptr<const Plan> compiled, Backend backend);

  std::shared_ptr<const Plan> plan;
  std::vector<std::shared_ptr<const Executable>> executables;
  // The programs of all steps' regions, in step order.
  std::vector<std::shared_ptr<const Program>> regions;
};

// Serves Host steps: `tensors` are the operands and then the results, and `shapes` gives the rank
// and then the sizes of each. It may run programs, this one too, and may throw to end the run.
using Host = std::function<void(int callback, std::span<std::byte* const> tensors,
                                std::span<const int64_t> shapes)>;

class BoundCall;

// A program at particular sizes, with all that depends on them worked out once.
class BoundProgram {
 public:
  // Throws a Limit error if a buffer would be too large.
  BoundProgram(std::shared_ptr<const Program> program, std::span<const int64_t> symbols);

  // The caller lends a workspace of this size, aligned to 16 bytes, for each run.
  [[nodiscard]] size_t workspaceBytes() const { return workspaceBytes_; }
  // `tensors` holds the address of each of the plan's inputs and then of each output, aligned to
  // its element, and must not change during the run. No output overlaps another tensor.
  void run(std::byte* const* tensors, std::byte* workspace, const Host* host = nullptr);

 private:
  // One of the caller's tensors, or else a place in the workspace.
  struct Address {
    size_t source;
    bool isTensor;
  };
  struct Launch {
    // Null for a call.
    const Executable* executable;
    BoundCall* call;
    uint32_t firstAddress;
    uint32_t addressCount;
    uint32_t firstWord;
    Division division;
  };

  std::shared_ptr<const Program> program_;
  std::vector<kernel::Word> words_;
  std::vector<Address> addresses_;
  std::vector<Launch> launches_;
  std::vector<std::shared_ptr<BoundCall>> calls_;
  int runs_ = 0;
  size_t scratchOffset_ = 0;
  size_t workspaceBytes_ = 0;
};

}  // namespace treejit
