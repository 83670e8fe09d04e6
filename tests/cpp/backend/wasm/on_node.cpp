#include "backend/wasm/on_node.h"

#include <spawn.h>
#include <unistd.h>

#include <array>
#include <catch2/catch_test_macros.hpp>
#include <cstdio>
#include <cstring>
#include <string>

#include "backend/wasm/loops.h"
#include "backend/wasm/module.h"
#include "base/checked.h"

extern char** environ;  // NOLINT(readability-redundant-declaration)

namespace treejit::test {
namespace {

// Answers each request, which is five numbers, a module and a memory, with the memory afterwards.
constexpr const char* server = R"js(
const { readSync, writeSync } = require('node:fs');
function transfer(move, file, bytes) {
  for (let done = 0, count; done < bytes.length; done += count) {
    count = move(file, bytes, done, bytes.length - done);
    if (count === 0) process.exit();
  }
  return bytes;
}
for (;;) {
  const header = new Int32Array(transfer(readSync, 0, new Uint8Array(20)).buffer);
  const [moduleBytes, pages, extent, range, scratch] = header;
  const module = new WebAssembly.Module(transfer(readSync, 0, new Uint8Array(moduleBytes)));
  const memory = new WebAssembly.Memory({ initial: pages });
  const bytes = transfer(readSync, 0, new Uint8Array(memory.buffer));
  const run = new WebAssembly.Instance(module, { core: { memory } }).exports[0];
  for (let at = 0; at < extent; at += range) run(0, at, Math.min(at + range, extent), scratch);
  transfer(writeSync, 1, bytes);
}
)js";

constexpr int64_t pageBytes = 65536;
constexpr int64_t gapBytes = 64;
constexpr char filler = '\xA5';

struct Pipes {
  FILE* requests;
  FILE* replies;
};

// The process ends when this one does, as its input closes.
Pipes startNode() {
  std::array<int, 2> input{};
  std::array<int, 2> output{};
  REQUIRE(pipe(input.data()) == 0);
  REQUIRE(pipe(output.data()) == 0);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input[0], STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output[1], STDOUT_FILENO);
  posix_spawn_file_actions_addclose(&actions, input[1]);
  std::array<const char*, 4> arguments{"node", "-e", server, nullptr};
  pid_t child = 0;
  REQUIRE(posix_spawnp(&child, "node", &actions, nullptr, const_cast<char**>(arguments.data()),
                       environ) == 0);
  posix_spawn_file_actions_destroy(&actions);
  close(input[0]);
  close(output[1]);
  return {fdopen(input[1], "w"), fdopen(output[0], "r")};
}

std::string exchange(const std::string& request, size_t replyBytes) {
  static Pipes pipes{};
  if (pipes.requests == nullptr) pipes = startNode();
  std::fwrite(request.data(), 1, request.size(), pipes.requests);
  std::fflush(pipes.requests);
  std::string reply(replyBytes, '\0');
  if (std::fread(reply.data(), 1, replyBytes, pipes.replies) != replyBytes) {
    pipes = {};
    FAIL("Node refused the module, or it trapped");
  }
  return reply;
}

}  // namespace

Buffers runOnNode(const kernel::Kernel& kernel, const std::vector<kernel::Word>& parameters,
                  Buffers buffers, int range, wasm::Features features) {
  const wasm::LoopFunction loops = wasm::emitLoops(kernel, features);
  auto scratchBytes = static_cast<int64_t>(loops.scratchPerPosition);
  for (int axis = kernel.parallelCount; axis < kernel.axisCount(); ++axis) {
    scratchBytes *= kernel.extents[axis].evaluate(parameters);
  }
  std::vector<kernel::Word> words(buffers.size());
  words.insert(words.end(), parameters.begin(), parameters.end());
  const int64_t scratch = roundUp(std::ssize(words) * 8, gapBytes) + gapBytes;
  int64_t size = scratch + scratchBytes;
  static size_t turn = 0;
  const size_t last = ++turn % buffers.size();
  for (size_t buffer = 0; buffer < buffers.size(); ++buffer) {
    words[buffer] = roundUp(size, gapBytes) + gapBytes;
    size = words[buffer] + std::ssize(buffers[buffer]);
  }
  size = roundUp(size + gapBytes + std::ssize(buffers[last]), pageBytes);
  words[last] = size - std::ssize(buffers[last]);

  std::string memory(size, filler);
  std::memcpy(memory.data(), words.data(), words.size() * 8);
  const auto putBuffers = [&] {
    for (size_t buffer = 0; buffer < buffers.size(); ++buffer) {
      if (buffers[buffer].empty()) continue;
      std::memcpy(&memory[words[buffer]], buffers[buffer].data(), buffers[buffer].size());
    }
  };
  putBuffers();
  const std::string module = wasm::encodeModule({&loops.function, 1});
  const std::array<int32_t, 5> header{static_cast<int32_t>(module.size()),
                                      static_cast<int32_t>(size / pageBytes),
                                      static_cast<int32_t>(kernel.extents[0].evaluate(parameters)),
                                      range, static_cast<int32_t>(scratch)};
  const std::string after = exchange(
      std::string(reinterpret_cast<const char*>(header.data()), sizeof header) + module + memory,
      size);

  for (size_t buffer = 0; buffer < buffers.size(); ++buffer) {
    if (buffers[buffer].empty()) continue;
    std::memcpy(buffers[buffer].data(), &after[words[buffer]], buffers[buffer].size());
  }
  putBuffers();
  memory.replace(scratch, scratchBytes, after, scratch, scratchBytes);
  const bool staysInBounds = memory == after;
  REQUIRE(staysInBounds);
  return buffers;
}

}  // namespace treejit::test
