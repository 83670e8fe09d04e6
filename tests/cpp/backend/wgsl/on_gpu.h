// Runs kernels on wgpu-native, and compares buffers within the tolerances of docs/webgpu.md.
#pragma once

#include <span>

#include "backend/cpu/kernel_case.h"
#include "runtime/native/gpu_device.h"

namespace treejit::test {

// The one device of the tests.
GpuDevice& gpu();
// The device's limits, but with the few bindings that every device has.
wgsl::Limits leastLimits();

// The buffers after the kernel has run.
Buffers runOnGpu(const KernelCase& test);

// Floats may differ by `relative` times their magnitude, and by `absolute`; all NaNs are alike.
void requireClose(std::span<const DType> types, const Buffers& found, const Buffers& wanted,
                  double relative = 0, double absolute = 0);

// Holds the GPU against the kernel oracle. Subnormal inputs become 0 first, as a GPU may make them.
void checkOnGpu(KernelCase& test, double relative = 0);

}  // namespace treejit::test
