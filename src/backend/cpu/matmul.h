// Matmul kernels: products in register tiles over packed panels, then the epilogue on each part of
// the result while it is still in the cache.
#pragma once

#include <memory>

#include "backend/executable.h"

namespace treejit::cpu {

std::shared_ptr<const Executable> makeMatmul(const kernel::Kernel& kernel);

}  // namespace treejit::cpu
