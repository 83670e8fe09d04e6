// Where a trace runs, and why there.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "function/function.h"

namespace treejit {
namespace wgsl {
class Program;
}

namespace native {

enum class Device : uint8_t {
  // WebGPU if there is a hardware adapter that can run the function, and else the CPU.
  Auto,
  // Any adapter, a software one too. What it cannot run is an error.
  WebGpu,
  Cpu,
};

struct DeviceChoice {
  // Never `Auto`.
  Device device = Device::Cpu;
  // "the CPU (Highway)", or "WebGPU" with the adapter's name.
  std::string name;
  std::string reason;
  // Whether it is a WebGPU adapter that itself runs on the CPU.
  bool isSoftware = false;

  [[nodiscard]] std::string text() const { return name + ": " + reason; }
};

// One trace, made ready for the device that it runs on.
class Runner {
 public:
  Runner(const Plan& plan, Device wanted);

  [[nodiscard]] const DeviceChoice& choice() const { return choice_; }
  // `tensors` is as for `BoundProgram::run`. With `Auto`, sizes too large for a GPU move it to the
  // CPU for good.
  void run(Function& function, Trace& trace, const std::vector<int64_t>& symbols,
           std::byte* const* tensors);

 private:
  void chooseCpu(std::string reason);
  void chooseGpu(const Plan& plan, std::string reason);

  Device wanted_;
  DeviceChoice choice_;
  std::shared_ptr<const wgsl::Program> shaders_;
  // By the values of the symbols.
  std::map<std::vector<int64_t>, BoundProgram> bound_;
};

// The shaders of a plan, for the limits that every device meets. Throws if WebGPU cannot run it.
std::string wgslOf(const Plan& plan);

}  // namespace native
}  // namespace treejit
