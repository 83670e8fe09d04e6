// Runs plans on WebGPU through wgpu-native. A device and its programs serve one thread at a time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "backend/wgsl/program.h"
#include "runtime/program.h"

namespace treejit {

class GpuSession;

class GpuDevice {
 public:
  // Opens the best adapter, which may be a software one. Null if there is none.
  static std::shared_ptr<GpuDevice> open();

  GpuDevice(const GpuDevice&) = delete;
  GpuDevice(GpuDevice&&) = delete;
  GpuDevice& operator=(const GpuDevice&) = delete;
  GpuDevice& operator=(GpuDevice&&) = delete;
  ~GpuDevice();

  // The adapter's own description of itself.
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] bool isHardware() const { return isHardware_; }
  [[nodiscard]] const wgsl::Limits& limits() const { return limits_; }
  // Why the plan cannot run here, and the way out; nothing if it can.
  [[nodiscard]] std::optional<std::string> obstacle(const Plan& plan) const;

  // Uploads the inputs, runs the program in one submit, waits, and downloads the outputs. The
  // program is made with this device's limits or lower ones, and `tensors` is as for
  // `BoundProgram::run`. Throws a Limit error if the sizes are too large for the device, and a
  // Device error if it fails. `host` gets the program's prints, in order, before this returns.
  void run(const wgsl::Program& program, std::span<const int64_t> symbols,
           std::byte* const* tensors, const Host* host = nullptr);

 private:
  GpuDevice();

  std::string name_;
  bool isHardware_ = false;
  wgsl::Limits limits_;
  std::unique_ptr<GpuSession> session_;
};

}  // namespace treejit
