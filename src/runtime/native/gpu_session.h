// Replays launch lists on one wgpu-native device, and keeps what the next one can reuse.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "backend/wgsl/launch_list.h"
#include "runtime/native/webgpu_handles.h"

namespace treejit {

class GpuSession {
 public:
  // The host's side of one of a launch list's buffers.
  struct Transfer {
    int buffer;
    std::byte* bytes;
  };

  // Throws a Device error if the adapter gives no device.
  GpuSession(WGPUAdapter adapter, const WGPULimits& limits);
  // The device's callbacks hold its address.
  GpuSession(const GpuSession&) = delete;
  GpuSession(GpuSession&&) = delete;
  GpuSession& operator=(const GpuSession&) = delete;
  GpuSession& operator=(GpuSession&&) = delete;
  ~GpuSession() = default;

  void replay(std::span<const wgsl::Shader> shaders, const wgsl::LaunchList& list,
              std::span<const Transfer> uploads, std::span<const Transfer> downloads);

 private:
  struct Pipeline {
    webgpu::BindGroupLayout storageLayout;
    webgpu::ComputePipeline pipeline;
    // By the numbers of their buffers.
    std::map<std::vector<int>, webgpu::BindGroup> bindGroups;
  };

  void noteFailure(WGPUStringView message);
  // Throws the first failure since the last check. wgpu-native aborts on invalid submissions.
  void check();
  // Gives whether the buffer was replaced.
  bool fit(webgpu::Buffer& buffer, int64_t bytes, WGPUBufferUsage usage);
  void fitBuffers(const wgsl::LaunchList& list);
  Pipeline& pipelineOf(const wgsl::Shader& shader);
  WGPUBindGroup bindGroupOf(Pipeline& pipeline, const std::vector<int>& buffers);
  void upload(const Transfer& transfer, int64_t bytes);
  void encodeDispatches(WGPUCommandEncoder encoder, std::span<const wgsl::Shader> shaders,
                        const wgsl::LaunchList& list);
  void download(const wgsl::LaunchList& list, std::span<const Transfer> downloads);

  std::string failure_;
  webgpu::Device device_;
  webgpu::Queue queue_;
  webgpu::BindGroupLayout uniformLayout_;
  // By shader text, so that programs share them.
  std::unordered_map<std::string, Pipeline> pipelines_;
  // A replay waits for its results, so the next can use the same buffers.
  std::vector<webgpu::Buffer> buffers_;
  std::vector<webgpu::Buffer> readbacks_;
  webgpu::Buffer uniforms_;
};

}  // namespace treejit
