#include "runtime/native/gpu_device.h"

#include <wgpu.h>

#include <algorithm>
#include <vector>

#include "base/error.h"
#include "runtime/native/gpu_session.h"

#ifdef TREEJIT_SANITIZE
// Mesa's software driver leaks a few bytes for each pipeline.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): the sanitizer's name.
extern "C" const char* __lsan_default_suppressions() { return "leak:libvulkan_lvp.so"; }
#endif

namespace treejit {
namespace {

webgpu::Adapter requestAdapter(WGPUInstance instance) {
  webgpu::Adapter best;
  const WGPURequestAdapterOptions options{.featureLevel = WGPUFeatureLevel_Core,
                                          .powerPreference = WGPUPowerPreference_HighPerformance};
  const auto onAdapter = [](WGPURequestAdapterStatus, WGPUAdapter adapter, WGPUStringView,
                            void* result,
                            void*) { static_cast<webgpu::Adapter*>(result)->reset(adapter); };
  wgpuInstanceRequestAdapter(
      instance, &options,
      {.mode = WGPUCallbackMode_AllowSpontaneous, .callback = onAdapter, .userdata1 = &best});
  return best;
}

// OpenGL is left out: its compute shaders fall short of WebGPU's.
WGPUInstance createInstance() {
  const WGPUInstanceExtras extras{
      .chain = {.sType = static_cast<WGPUSType>(WGPUSType_InstanceExtras)},
      .backends = WGPUInstanceBackend_Primary};
  const WGPUInstanceDescriptor descriptor{.nextInChain = &extras.chain};
  return wgpuCreateInstance(&descriptor);
}

}  // namespace

GpuDevice::GpuDevice() = default;
GpuDevice::~GpuDevice() = default;

std::shared_ptr<GpuDevice> GpuDevice::open() {
  // It is never released, because drivers leak when they are unloaded.
  static WGPUInstance instance = createInstance();
  const webgpu::Adapter adapter = requestAdapter(instance);
  if (!adapter) return nullptr;

  std::shared_ptr<GpuDevice> device(new GpuDevice);
  WGPUAdapterInfo info{.adapterType = WGPUAdapterType_Unknown};
  wgpuAdapterGetInfo(adapter.get(), &info);
  device->name_ = webgpu::textOf(info.device);
  device->isHardware_ = info.adapterType != WGPUAdapterType_CPU;
  wgpuAdapterInfoFreeMembers(info);

  WGPULimits limits{};
  wgpuAdapterGetLimits(adapter.get(), &limits);
  device->limits_ = wgsl::limitsOf(
      device->name_, limits.maxStorageBuffersPerShaderStage,
      static_cast<int64_t>(std::min(limits.maxStorageBufferBindingSize, limits.maxBufferSize)));
  device->session_ = std::make_unique<GpuSession>(adapter.get(), limits);
  return device;
}

std::optional<std::string> GpuDevice::obstacle(const Plan& plan) const {
  try {
    wgsl::requireSupport(plan, limits_);
    return std::nullopt;
  } catch (const Error& error) {
    return error.what();
  }
}

void GpuDevice::run(const wgsl::Program& program, std::span<const int64_t> symbols,
                    std::byte* const* tensors, const Host* host) {
  const Plan& plan = program.plan();
  const wgsl::LaunchList list = program.bind(symbols);
  std::vector<GpuSession::Transfer> uploads;
  std::vector<GpuSession::Transfer> downloads;
  for (int buffer = 0; buffer < plan.inputCount + plan.outputCount; ++buffer) {
    (buffer < plan.inputCount ? uploads : downloads).push_back({buffer, tensors[buffer]});
  }
  std::vector<std::byte> mail;
  if (list.mailbox >= 0) {
    ensure(host != nullptr, "a program that calls its host is given one");
    mail.resize(list.bufferBytes[list.mailbox]);
    downloads.push_back({list.mailbox, mail.data()});
  }
  session_->replay(program.shaders(), list, uploads, downloads);

  for (const wgsl::Delivery& delivery : list.deliveries) {
    std::vector<std::byte*> letters;
    letters.reserve(delivery.offsets.size());
    for (const int64_t offset : delivery.offsets) letters.push_back(mail.data() + offset);
    (*host)(delivery.callback, letters, delivery.shapes);
  }
}

}  // namespace treejit
