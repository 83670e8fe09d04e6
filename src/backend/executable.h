// What the runtime needs from a CPU back end.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "kernel/kernel.h"

namespace treejit {

class Executable {
 public:
  Executable() = default;
  Executable(const Executable&) = delete;
  Executable(Executable&&) = delete;
  Executable& operator=(const Executable&) = delete;
  Executable& operator=(Executable&&) = delete;
  virtual ~Executable() = default;

  // The working memory of one `run` with these parameters, whatever its range.
  [[nodiscard]] virtual size_t scratchBytes(std::span<const kernel::Word> parameters) const = 0;
  // Covers the positions begin <= p < end of axis 0, with begin < end. `arguments` holds the
  // buffers' addresses and then the parameters; `scratch` is aligned to 64 bytes. How the axis is
  // cut into ranges must not change the results. Threads may run different ranges at once.
  virtual void run(const kernel::Word* arguments, int32_t begin, int32_t end,
                   std::byte* scratch) const = 0;
};

// Gives one executable for each kernel, in order.
using Backend = std::vector<std::shared_ptr<const Executable>> (*)(std::span<const kernel::Kernel>);

}  // namespace treejit
