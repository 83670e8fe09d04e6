#include "backend/wgsl/on_gpu.h"

#include <catch2/catch_test_macros.hpp>
#include <cmath>
#include <cstring>
#include <limits>
#include <memory>
#include <numeric>

#include "base/text.h"
#include "kernel/plan_words.h"

namespace treejit::test {
namespace {

uint64_t bitsAt(const std::vector<std::byte>& buffer, DType type, size_t index) {
  uint64_t bits = 0;
  std::memcpy(&bits, &buffer[index * byteSize(type)], byteSize(type));
  return bits;
}

// A scan of no turns copies each input to an output, and the kernel then works on those.
Plan planAround(const KernelCase& test) {
  const auto count = static_cast<int>(test.buffers.size());
  Plan plan{.inputCount = count, .outputCount = count, .kernels = {test.kernel}};
  std::vector<int> buffers(2 * test.buffers.size());
  std::iota(buffers.begin(), buffers.end(), 0);
  for (const int buffer : buffers) {
    const DType type = test.kernel.buffers[buffer % count];
    plan.buffers.push_back({type, std::ssize(test.buffers[buffer % count]) / byteSize(type)});
  }
  plan.steps.push_back({.buffers = buffers,
                        .parameters = {0},
                        .kind = StepKind::Scan,
                        .operandCount = count,
                        .carryCount = count,
                        .regions = {std::make_shared<const Plan>()}});
  plan.steps.push_back({.kernel = 0,
                        .buffers = {buffers.begin() + count, buffers.end()},
                        .parameters = {test.parameters.begin(), test.parameters.end()}});
  return plan;
}

}  // namespace

GpuDevice& gpu() {
  static const std::shared_ptr<GpuDevice> device = GpuDevice::open();
  INFO("These tests need a Vulkan, Metal or Direct3D 12 driver; Mesa's software one will do.");
  REQUIRE(device != nullptr);
  return *device;
}

wgsl::Limits leastLimits() {
  wgsl::Limits limits = gpu().limits();
  limits.storageBuffers = wgsl::Limits().storageBuffers;
  return limits;
}

Buffers runOnGpu(const KernelCase& test) {
  kernel::verify(test.kernel);
  Buffers results = test.buffers;
  std::vector<std::byte*> tensors;
  for (int side = 0; side < 2; ++side) {
    for (auto& buffer : results) tensors.push_back(buffer.data());
  }
  // By way of its words, as in JavaScript.
  const wgsl::Program program(decodePlan(encodePlan(planAround(test))), leastLimits());
  gpu().run(program, {}, tensors.data());
  return results;
}

void requireClose(std::span<const DType> types, const Buffers& found, const Buffers& wanted,
                  double relative, double absolute) {
  for (size_t buffer = 0; buffer < wanted.size(); ++buffer) {
    if (found[buffer] == wanted[buffer]) continue;
    const DType type = types[buffer];
    for (size_t index = 0; index < wanted[buffer].size() / byteSize(type); ++index) {
      const double actual = kernel::numberOf(type, bitsAt(found[buffer], type, index));
      const double expected = kernel::numberOf(type, bitsAt(wanted[buffer], type, index));
      const double allowed =
          (relative * std::abs(expected)) + absolute + std::numeric_limits<float>::min();
      const bool isNear = type == DType::Float32 && std::isfinite(expected) &&
                          std::abs(actual - expected) <= allowed;
      if (isNear || actual == expected || (std::isnan(actual) && std::isnan(expected))) continue;
      CAPTURE(buffer, index, numberText(actual), numberText(expected));
      REQUIRE(actual == expected);
    }
  }
  SUCCEED();
}

void checkOnGpu(KernelCase& test, double relative) {
  for (size_t buffer = 0; buffer < test.buffers.size(); ++buffer) {
    if (test.kernel.buffers[buffer] != DType::Float32) continue;
    std::vector<std::byte>& bytes = test.buffers[buffer];
    for (float& value : std::span(reinterpret_cast<float*>(bytes.data()), bytes.size() / 4)) {
      if (std::fpclassify(value) == FP_SUBNORMAL) value = 0;
    }
  }
  Buffers wanted = test.buffers;
  evaluateKernel(test.kernel, test.parameters, wanted);
  INFO(kernel::print(test.kernel));
  requireClose(test.kernel.buffers, runOnGpu(test), wanted, relative);
}

}  // namespace treejit::test
