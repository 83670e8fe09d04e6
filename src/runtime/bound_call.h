// Runs a loop, a branch or a host call at particular sizes, without allocating.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "runtime/program.h"

namespace treejit {

class BoundCall {
 public:
  // `step` must outlive it. Without `bindsLocals`, a While that has local symbols binds its body
  // while it runs, and allocates, whenever their values change.
  BoundCall(const Step& step, std::span<const std::shared_ptr<const Program>> regions,
            std::span<const int64_t> symbols, bool bindsLocals = false);

  [[nodiscard]] int64_t scratchBytes() const { return scratchBytes_; }
  // All of a run's state is in `scratch`, which starts with the address of each of the step's
  // buffers. So a host call may start another run of the same program.
  void run(std::byte* scratch, const Host* host);

 private:
  struct Region {
    const Plan* plan;
    BoundProgram program;
    std::vector<size_t> inputBytes;
    std::vector<size_t> resultBytes;
    // For each output of the plan, the first result that it holds. Other results are copied.
    std::vector<int> firstResults;
    std::vector<int> copiedResults;
  };

  // `tensors` has the region's inputs, and room for its outputs.
  static void runRegion(Region& region, std::byte** tensors, std::byte* const* results,
                        std::byte* workspace, const Host* host);
  void runLoop(std::byte* scratch, const Host* host);
  void runResizingLoop(std::byte* const* buffers, const Host* host) const;
  // Whether a While goes on with these carries, at the sizes that it is bound to.
  [[nodiscard]] bool continues(std::byte* const* carries) const;
  size_t reserve(int64_t bytes);

  const Step* step_;
  std::vector<int64_t> parameters_;
  std::vector<Region> regions_;
  // What a While with local symbols binds later.
  std::shared_ptr<const Program> unboundBody_;
  std::vector<int64_t> symbols_;
  // Offsets into the scratch.
  size_t tensorsAt_ = 0;
  size_t resultsAt_ = 0;
  size_t workspaceAt_ = 0;
  std::vector<size_t> spareCarriesAt_;
  int64_t scratchBytes_ = 0;
};

}  // namespace treejit
