// What the WGSL back end gives a host: shaders, and the dispatches of one call at particular sizes.
//
// A host records the dispatches, in order, in one compute pass. Bind group 0 of a shader holds its
// storage buffers, each bound whole; bind group 1 holds the uniforms, at a dynamic offset.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace treejit::wgsl {

// The defaults are those that every WebGPU device meets.
struct Limits {
  int storageBuffers = 8;
  int64_t bufferBytes = int64_t{128} << 20;
  // For a driver that silently ends an invocation's loops after this many turns in all.
  std::optional<int64_t> loopTurns;
};

struct Shader {
  // The entry point is `main`.
  std::string code;
  // The read-only bindings come first.
  int readCount = 0;
  int writeCount = 0;
};

struct Dispatch {
  int shader = 0;
  uint32_t uniformOffset = 0;
  uint32_t groupsX = 1;
  uint32_t groupsY = 1;
  // The buffer of each binding.
  std::vector<int> buffers;
};

// A host call whose operands wait in the mailbox once the dispatches have run.
struct Delivery {
  int callback = 0;
  // In bytes, for each operand and then each result.
  std::vector<int64_t> offsets;
  // As `Host` takes them.
  std::vector<int64_t> shapes;
};

struct LaunchList {
  // The least size of each buffer: the plan's inputs, its outputs, and then scratch buffers, which
  // may hold anything at first. A host rounds each up to a whole number of words, one at least.
  std::vector<int64_t> bufferBytes;
  // The contents of the uniform buffer, and the size to bind of it.
  std::vector<uint32_t> uniforms;
  uint32_t uniformBindingBytes = 0;
  std::vector<Dispatch> dispatches;
  // The scratch buffer to read back for the deliveries, if there are any.
  int mailbox = -1;
  std::vector<Delivery> deliveries;
};

}  // namespace treejit::wgsl
