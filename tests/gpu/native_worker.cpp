// Runs the calls of native.js on wgpu-native until its input ends. A request is a counted list of
// the plan's words, one of the symbols, and the inputs' bytes; the reply is the outputs' bytes.
#include <cstdint>
#include <exception>
#include <iostream>
#include <vector>

#include "base/error.h"
#include "kernel/plan_words.h"
#include "runtime/native/gpu_device.h"

namespace treejit {
namespace {

template <class Item>
std::vector<Item> receive(int64_t count) {
  std::vector<Item> items(count);
  std::cin.read(reinterpret_cast<char*>(items.data()), count * static_cast<int64_t>(sizeof(Item)));
  return items;
}

std::vector<uint32_t> receiveList() { return receive<uint32_t>(receive<uint32_t>(1)[0]); }

void serve(GpuDevice& gpu) {
  const wgsl::Program program(decodePlan(receiveList()), gpu.limits());
  const std::vector<uint32_t> sizes = receiveList();
  const std::vector<int64_t> symbols(sizes.begin(), sizes.end());
  const Plan& plan = program.plan();
  std::vector<std::vector<char>> tensors;
  std::vector<std::byte*> addresses;
  for (int index = 0; index < plan.inputCount + plan.outputCount; ++index) {
    const PlanBuffer& buffer = plan.buffers[index];
    const int64_t bytes = buffer.count.evaluate(symbols) * byteSize(buffer.dtype);
    tensors.push_back(index < plan.inputCount ? receive<char>(bytes) : std::vector<char>(bytes));
    addresses.push_back(reinterpret_cast<std::byte*>(tensors.back().data()));
  }
  gpu.run(program, symbols, addresses.data());
  for (const std::vector<char>& output : std::span(tensors).subspan(plan.inputCount)) {
    std::cout.write(output.data(), std::ssize(output));
  }
  std::cout.flush();
}

}  // namespace
}  // namespace treejit

int main() try {
  const std::shared_ptr<treejit::GpuDevice> gpu = treejit::GpuDevice::open();
  treejit::ensure(gpu != nullptr, "the tests have a WebGPU adapter");
  while (std::cin.peek() != std::char_traits<char>::eof()) treejit::serve(*gpu);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
