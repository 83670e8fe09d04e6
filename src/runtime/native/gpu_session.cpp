#include "runtime/native/gpu_session.h"

#include <wgpu.h>

#include <algorithm>
#include <array>

#include "base/checked.h"

namespace treejit {
namespace {

constexpr int64_t wordBytes = 4;
constexpr size_t maxPipelines = 4096;
// A buffer is replaced by a smaller one once this much of it is idle.
constexpr int64_t maxIdleBytes = int64_t{16} << 20;

webgpu::BindGroupLayout makeLayout(WGPUDevice device,
                                   std::span<const WGPUBufferBindingLayout> buffers) {
  std::vector<WGPUBindGroupLayoutEntry> entries;
  for (const WGPUBufferBindingLayout& buffer : buffers) {
    entries.push_back({.binding = static_cast<uint32_t>(entries.size()),
                       .visibility = WGPUShaderStage_Compute,
                       .buffer = buffer});
  }
  const WGPUBindGroupLayoutDescriptor descriptor{.entryCount = entries.size(),
                                                 .entries = entries.data()};
  return webgpu::BindGroupLayout(wgpuDeviceCreateBindGroupLayout(device, &descriptor));
}

webgpu::BindGroup makeBindGroup(WGPUDevice device, WGPUBindGroupLayout layout,
                                std::span<const WGPUBindGroupEntry> entries) {
  const WGPUBindGroupDescriptor descriptor{
      .layout = layout, .entryCount = entries.size(), .entries = entries.data()};
  return webgpu::BindGroup(wgpuDeviceCreateBindGroup(device, &descriptor));
}

int64_t paddedBytes(int64_t bytes) { return std::max(wordBytes, roundUp(bytes, wordBytes)); }

GpuSession& sessionAt(void* address) { return *static_cast<GpuSession*>(address); }

}  // namespace

// wgpu-native answers requests, and reports errors, before the call that causes them returns.
GpuSession::GpuSession(WGPUAdapter adapter, const WGPULimits& limits) {
  const auto onFailure = [](const WGPUDevice*, auto, WGPUStringView message, void* self, void*) {
    sessionAt(self).noteFailure(message);
  };
  const WGPUDeviceDescriptor descriptor{
      .requiredLimits = &limits,
      .deviceLostCallbackInfo = {.mode = WGPUCallbackMode_AllowSpontaneous,
                                 .callback = onFailure,
                                 .userdata1 = this},
      .uncapturedErrorCallbackInfo = {.callback = onFailure, .userdata1 = this}};
  const auto onDevice = [](WGPURequestDeviceStatus status, WGPUDevice device,
                           WGPUStringView message, void* self, void*) {
    sessionAt(self).device_.reset(device);
    if (status != WGPURequestDeviceStatus_Success) sessionAt(self).noteFailure(message);
  };
  wgpuAdapterRequestDevice(
      adapter, &descriptor,
      {.mode = WGPUCallbackMode_AllowSpontaneous, .callback = onDevice, .userdata1 = this});
  check();
  queue_.reset(wgpuDeviceGetQueue(device_.get()));
  const WGPUBufferBindingLayout uniform{.type = WGPUBufferBindingType_Uniform,
                                        .hasDynamicOffset = 1};
  uniformLayout_ = makeLayout(device_.get(), {&uniform, 1});
}

void GpuSession::noteFailure(WGPUStringView message) {
  if (failure_.empty()) failure_ = cat("the GPU failed: ", webgpu::textOf(message));
}

void GpuSession::check() {
  if (failure_.empty()) return;
  // Any of these may be invalid now.
  pipelines_.clear();
  buffers_.clear();
  readbacks_.clear();
  uniforms_.reset();
  fail(ErrorKind::Device, std::exchange(failure_, {}),
       "\nWork in smaller batches, or run on the CPU.");
}

bool GpuSession::fit(webgpu::Buffer& buffer, int64_t bytes, WGPUBufferUsage usage) {
  const int64_t needed = paddedBytes(bytes);
  const auto held = buffer ? static_cast<int64_t>(wgpuBufferGetSize(buffer.get())) : 0;
  if (needed <= held && held <= needed + maxIdleBytes) return false;
  const WGPUBufferDescriptor descriptor{.usage = usage | WGPUBufferUsage_CopyDst,
                                        .size = static_cast<uint64_t>(needed)};
  buffer.reset(wgpuDeviceCreateBuffer(device_.get(), &descriptor));
  return true;
}

void GpuSession::fitBuffers(const wgsl::LaunchList& list) {
  buffers_.resize(std::max(buffers_.size(), list.bufferBytes.size()));
  bool hasChanged = false;
  for (size_t index = 0; index < list.bufferBytes.size(); ++index) {
    hasChanged |= fit(buffers_[index], list.bufferBytes[index],
                      WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc);
  }
  fit(uniforms_, std::ssize(list.uniforms) * wordBytes, WGPUBufferUsage_Uniform);
  if (pipelines_.size() > maxPipelines) pipelines_.clear();
  if (!hasChanged) return;
  for (auto& [code, pipeline] : pipelines_) pipeline.bindGroups.clear();
}

GpuSession::Pipeline& GpuSession::pipelineOf(const wgsl::Shader& shader) {
  Pipeline& entry = pipelines_[shader.code];
  if (entry.pipeline) return entry;
  std::vector<WGPUBufferBindingLayout> storage(shader.readCount,
                                               {.type = WGPUBufferBindingType_ReadOnlyStorage});
  storage.insert(storage.end(), shader.writeCount, {.type = WGPUBufferBindingType_Storage});
  entry.storageLayout = makeLayout(device_.get(), storage);
  const std::array groups{entry.storageLayout.get(), uniformLayout_.get()};
  const WGPUPipelineLayoutDescriptor layoutDescriptor{.bindGroupLayoutCount = groups.size(),
                                                      .bindGroupLayouts = groups.data()};
  const webgpu::PipelineLayout layout(
      wgpuDeviceCreatePipelineLayout(device_.get(), &layoutDescriptor));

  const WGPUShaderSourceWGSL source{.chain = {.sType = WGPUSType_ShaderSourceWGSL},
                                    .code = webgpu::viewOf(shader.code)};
  const WGPUShaderModuleDescriptor moduleDescriptor{.nextInChain = &source.chain};
  const webgpu::ShaderModule module(wgpuDeviceCreateShaderModule(device_.get(), &moduleDescriptor));
  const WGPUComputePipelineDescriptor descriptor{
      .layout = layout.get(),
      .compute = {.module = module.get(), .entryPoint = webgpu::viewOf("main")}};
  entry.pipeline.reset(wgpuDeviceCreateComputePipeline(device_.get(), &descriptor));
  return entry;
}

WGPUBindGroup GpuSession::bindGroupOf(Pipeline& pipeline, const std::vector<int>& buffers) {
  webgpu::BindGroup& group = pipeline.bindGroups[buffers];
  if (group) return group.get();
  std::vector<WGPUBindGroupEntry> entries;
  entries.reserve(buffers.size());
  for (const int buffer : buffers) {
    entries.push_back({.binding = static_cast<uint32_t>(entries.size()),
                       .buffer = buffers_[buffer].get(),
                       .size = WGPU_WHOLE_SIZE});
  }
  group = makeBindGroup(device_.get(), pipeline.storageLayout.get(), entries);
  return group.get();
}

void GpuSession::upload(const Transfer& transfer, int64_t bytes) {
  WGPUBuffer buffer = buffers_[transfer.buffer].get();
  const int64_t whole = bytes - (bytes % wordBytes);
  if (whole > 0) wgpuQueueWriteBuffer(queue_.get(), buffer, 0, transfer.bytes, whole);
  if (whole == bytes) return;
  std::array<std::byte, wordBytes> last{};
  std::copy(transfer.bytes + whole, transfer.bytes + bytes, last.begin());
  wgpuQueueWriteBuffer(queue_.get(), buffer, whole, last.data(), last.size());
}

void GpuSession::encodeDispatches(WGPUCommandEncoder encoder, std::span<const wgsl::Shader> shaders,
                                  const wgsl::LaunchList& list) {
  if (list.dispatches.empty()) return;
  wgpuQueueWriteBuffer(queue_.get(), uniforms_.get(), 0, list.uniforms.data(),
                       std::span(list.uniforms).size_bytes());
  const WGPUBindGroupEntry entry{.buffer = uniforms_.get(), .size = list.uniformBindingBytes};
  const webgpu::BindGroup uniforms =
      makeBindGroup(device_.get(), uniformLayout_.get(), {&entry, 1});
  const webgpu::ComputePass pass(wgpuCommandEncoderBeginComputePass(encoder, nullptr));
  std::vector<Pipeline*> pipelines(shaders.size());
  for (const wgsl::Dispatch& dispatch : list.dispatches) {
    Pipeline*& pipeline = pipelines[dispatch.shader];
    if (pipeline == nullptr) pipeline = &pipelineOf(shaders[dispatch.shader]);
    wgpuComputePassEncoderSetPipeline(pass.get(), pipeline->pipeline.get());
    wgpuComputePassEncoderSetBindGroup(pass.get(), 0, bindGroupOf(*pipeline, dispatch.buffers), 0,
                                       nullptr);
    wgpuComputePassEncoderSetBindGroup(pass.get(), 1, uniforms.get(), 1, &dispatch.uniformOffset);
    wgpuComputePassEncoderDispatchWorkgroups(pass.get(), dispatch.groupsX, dispatch.groupsY, 1);
  }
  wgpuComputePassEncoderEnd(pass.get());
}

void GpuSession::download(const wgsl::LaunchList& list, std::span<const Transfer> downloads) {
  const auto onMapped = [](WGPUMapAsyncStatus status, WGPUStringView message, void* self, void*) {
    if (status != WGPUMapAsyncStatus_Success) sessionAt(self).noteFailure(message);
  };
  const auto mappedBytes = [&](size_t index) {
    return paddedBytes(list.bufferBytes[downloads[index].buffer]);
  };
  for (size_t index = 0; index < downloads.size(); ++index) {
    wgpuBufferMapAsync(
        readbacks_[index].get(), WGPUMapMode_Read, 0, mappedBytes(index),
        {.mode = WGPUCallbackMode_AllowSpontaneous, .callback = onMapped, .userdata1 = this});
  }
  wgpuDevicePoll(device_.get(), 1, nullptr);
  check();
  for (size_t index = 0; index < downloads.size(); ++index) {
    WGPUBuffer readback = readbacks_[index].get();
    const void* mapped = wgpuBufferGetConstMappedRange(readback, 0, mappedBytes(index));
    std::copy_n(static_cast<const std::byte*>(mapped), list.bufferBytes[downloads[index].buffer],
                downloads[index].bytes);
    wgpuBufferUnmap(readback);
  }
}

void GpuSession::replay(std::span<const wgsl::Shader> shaders, const wgsl::LaunchList& list,
                        std::span<const Transfer> uploads, std::span<const Transfer> downloads) {
  fitBuffers(list);
  check();
  for (const Transfer& transfer : uploads) upload(transfer, list.bufferBytes[transfer.buffer]);
  const webgpu::CommandEncoder encoder(wgpuDeviceCreateCommandEncoder(device_.get(), nullptr));
  encodeDispatches(encoder.get(), shaders, list);
  readbacks_.resize(std::max(readbacks_.size(), downloads.size()));
  for (size_t index = 0; index < downloads.size(); ++index) {
    const int source = downloads[index].buffer;
    fit(readbacks_[index], list.bufferBytes[source], WGPUBufferUsage_MapRead);
    wgpuCommandEncoderCopyBufferToBuffer(encoder.get(), buffers_[source].get(), 0,
                                         readbacks_[index].get(), 0,
                                         paddedBytes(list.bufferBytes[source]));
  }
  const webgpu::CommandBuffer commands(wgpuCommandEncoderFinish(encoder.get(), nullptr));
  check();
  WGPUCommandBuffer submitted = commands.get();
  wgpuQueueSubmit(queue_.get(), 1, &submitted);
  download(list, downloads);
}

}  // namespace treejit
