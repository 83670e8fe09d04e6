// Owners of wgpu-native's objects.
#pragma once

#include <webgpu.h>

#include <memory>
#include <string_view>
#include <type_traits>

namespace treejit::webgpu {

template <auto release>
struct Releaser {
  void operator()(auto* object) const { release(object); }
};

template <class Handle, auto release>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Releaser<release>>;

using Adapter = Owned<WGPUAdapter, wgpuAdapterRelease>;
using Device = Owned<WGPUDevice, wgpuDeviceRelease>;
using Queue = Owned<WGPUQueue, wgpuQueueRelease>;
using Buffer = Owned<WGPUBuffer, wgpuBufferRelease>;
using BindGroup = Owned<WGPUBindGroup, wgpuBindGroupRelease>;
using BindGroupLayout = Owned<WGPUBindGroupLayout, wgpuBindGroupLayoutRelease>;
using PipelineLayout = Owned<WGPUPipelineLayout, wgpuPipelineLayoutRelease>;
using ShaderModule = Owned<WGPUShaderModule, wgpuShaderModuleRelease>;
using ComputePipeline = Owned<WGPUComputePipeline, wgpuComputePipelineRelease>;
using CommandEncoder = Owned<WGPUCommandEncoder, wgpuCommandEncoderRelease>;
using ComputePass = Owned<WGPUComputePassEncoder, wgpuComputePassEncoderRelease>;
using CommandBuffer = Owned<WGPUCommandBuffer, wgpuCommandBufferRelease>;

inline WGPUStringView viewOf(std::string_view text) { return {text.data(), text.size()}; }

inline std::string_view textOf(WGPUStringView view) {
  if (view.data == nullptr) return {};
  return view.length == WGPU_STRLEN ? view.data : std::string_view(view.data, view.length);
}

}  // namespace treejit::webgpu
