// Compiles plans for WebGPU. It knows no WebGPU API: a host replays what it gives.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "backend/wgsl/launch_list.h"
#include "kernel/plan.h"

namespace treejit::wgsl {

// From what an adapter says of itself.
Limits limitsOf(std::string_view adapterName, int64_t storageBuffers, int64_t bufferBytes);

// Throws a DType or Device error, which names the way out, if WebGPU cannot run the plan.
void requireSupport(const Plan& plan, const Limits& limits);

// The shaders of a plan, which serve every size of its symbols.
class Program {
 public:
  // Throws as `requireSupport` does.
  Program(Plan plan, const Limits& limits);

  [[nodiscard]] const Plan& plan() const;
  [[nodiscard]] const std::vector<Shader>& shaders() const;
  // Throws a Limit error if the device is too small for these sizes.
  [[nodiscard]] LaunchList bind(std::span<const int64_t> symbols) const;

 private:
  struct Compiled;
  std::shared_ptr<const Compiled> compiled_;
};

}  // namespace treejit::wgsl
