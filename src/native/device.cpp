#include "native/device.h"

#include <utility>

#include "backend/wgsl/program.h"
#include "base/error.h"
#include "runtime/native/gpu_device.h"

namespace treejit::native {
namespace {

constexpr size_t mostBindings = 256;

// Null if there is no adapter. It is never closed, as functions in static storage may outlive it.
GpuDevice* sharedGpu() {
  static const auto* device = new std::shared_ptr<GpuDevice>(GpuDevice::open());
  return device->get();
}

// The rest of such a message is advice.
std::string firstSentence(const Error& error) {
  const std::string_view message = error.what();
  return std::string(message.substr(0, message.find(". ")));
}

// Calls run one at a time, so they share it.
std::byte* workspaceOf(size_t bytes) {
  struct alignas(64) Line {
    std::byte bytes[64];
  };
  static std::unique_ptr<Line[]> lines;
  static size_t capacity = 0;
  const size_t wanted = (bytes / sizeof(Line)) + 1;
  if (wanted > capacity) {
    capacity = 0;
    lines.reset();
    lines = std::make_unique_for_overwrite<Line[]>(wanted);
    capacity = wanted;
  }
  return lines[0].bytes;
}

}  // namespace

Runner::Runner(const Plan& plan, Device wanted) : wanted_(wanted) {
  if (wanted == Device::Cpu) {
    chooseCpu("it was asked for");
    return;
  }
  try {
    // Opening an adapter takes a while, so what none can run is found first.
    wgsl::requireSupport(plan, {});
    const GpuDevice* gpu = sharedGpu();
    if (gpu == nullptr) {
      fail(ErrorKind::Device, "there is no WebGPU adapter. Install a driver, or use the CPU.");
    }
    if (wanted == Device::WebGpu) {
      chooseGpu(plan, gpu->isHardware() ? "it was asked for"
                                        : "it was asked for, though the adapter is a software one");
    } else if (gpu->isHardware()) {
      chooseGpu(plan, "it is a hardware adapter");
    } else {
      chooseCpu(cat("the only WebGPU adapter, ", gpu->name(), ", is a software one"));
    }
  } catch (const Error& error) {
    if (wanted == Device::WebGpu || error.kind() == ErrorKind::Internal) throw;
    chooseCpu(firstSentence(error));
  }
}

void Runner::chooseCpu(std::string reason) {
  shaders_.reset();
  choice_ = {Device::Cpu, "the CPU (Highway)", std::move(reason)};
}

void Runner::chooseGpu(const Plan& plan, std::string reason) {
  shaders_ = std::make_shared<const wgsl::Program>(plan, sharedGpu()->limits());
  choice_ = {Device::WebGpu, cat("WebGPU (", sharedGpu()->name(), ")"), std::move(reason),
             !sharedGpu()->isHardware()};
}

void Runner::run(Function& function, Trace& trace, const std::vector<int64_t>& symbols,
                 std::byte* const* tensors) {
  if (shaders_) {
    try {
      return sharedGpu()->run(*shaders_, symbols, tensors);
    } catch (const Error& error) {
      if (wanted_ != Device::Auto || error.kind() != ErrorKind::Limit) throw;
      chooseCpu(firstSentence(error));
    }
  }
  if (bound_.size() >= mostBindings && !bound_.contains(symbols)) bound_.clear();
  BoundProgram& program =
      bound_.try_emplace(symbols, function.program(trace), symbols).first->second;
  program.run(tensors, workspaceOf(program.workspaceBytes()));
}

std::string wgslOf(const Plan& plan) {
  const wgsl::Program program(plan, {});
  int number = 0;
  return join(program.shaders(), "\n", [&](const wgsl::Shader& shader) {
    return cat("// Shader ", number++, "\n", shader.code);
  });
}

}  // namespace treejit::native
