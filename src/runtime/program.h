// Runs plans on the CPU.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "backend/executable.h"
#include "kernel/plan.h"

namespace treejit {

// A plan with its kernels made ready by a back end.
struct Program {
  Program(Plan compiled, Backend backend);

  Plan plan;
  std::vector<std::shared_ptr<const Executable>> executables;
};

// A program at particular sizes, with all that depends on them worked out once.
class BoundProgram {
 public:
  // Throws a Limit error if a buffer would be too large.
  BoundProgram(std::shared_ptr<const Program> program, std::span<const int64_t> symbols);

  // The caller lends a workspace of this size, aligned to 16 bytes, for each run.
  [[nodiscard]] size_t workspaceBytes() const { return workspaceBytes_; }
  // `tensors` holds the address of each of the plan's inputs and then of each output, aligned to
  // its element. No output overlaps another tensor.
  void run(std::byte* const* tensors, std::byte* workspace);

 private:
  // An argument word that holds the address of a tensor, or of a place in the workspace.
  struct Address {
    uint32_t word;
    size_t source;
  };
  struct Launch {
    const Executable* executable;
    uint32_t firstWord;
    int32_t extent;
    // The positions of axis 0 that make a worthwhile piece of work.
    int32_t grain;
  };

  std::shared_ptr<const Program> program_;
  std::vector<kernel::Word> words_;
  std::vector<Address> tensorAddresses_;
  std::vector<Address> workspaceAddresses_;
  std::vector<Launch> launches_;
  int runs_ = 0;
  size_t scratchOffset_ = 0;
  size_t workspaceBytes_ = 0;
};

}  // namespace treejit
