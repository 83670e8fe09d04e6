#include "backend/wasm/compiler.h"

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <vector>

#include "backend/cpu/interpreter.h"
#include "kernel/builder.h"

namespace treejit::wasm {
namespace {

struct {
  int modules = 0;
  int functions = 0;
  bool refuses = false;
} engine;

Compiler countingCompiler() {
  engine = {};
  const auto install = [](std::string_view, std::span<Entry> entries) {
    if (engine.refuses) return false;
    ++engine.modules;
    engine.functions += static_cast<int>(entries.size());
    std::ranges::fill(entries, [](const void*, int32_t, int32_t, void*) {});
    return true;
  };
  return {{{}, install, [](Entry) { --engine.functions; }}, cpu::interpret};
}

kernel::Kernel fill(int value) {
  kernel::Kernel kernel{.extents = {1}, .parallelCount = 1, .buffers = {DType::Int32}};
  kernel::Builder builder(kernel);
  kernel.stores.push_back({builder.access({0, 0, {1}}), builder.constant(DType::Int32, value)});
  return kernel;
}

}  // namespace

TEST_CASE("a batch is one module, and equal kernels of later batches share its executables") {
  Compiler compiler = countingCompiler();
  const auto first = compiler.compile(std::vector{fill(1), fill(2)});
  CHECK(compiler.compile(std::vector{fill(2)})[0] == first[1]);
  CHECK(engine.modules == 1);
  CHECK(engine.functions == 2);
}

TEST_CASE("dropped executables are remembered for a while, and then give their slots back") {
  Compiler compiler = countingCompiler();
  const auto held = compiler.compile(std::vector{fill(-1)});
  constexpr int count = 5 * Compiler::spareCount;
  for (int value = 0; value < count; ++value) {
    compiler.compile(std::vector{fill(value)});
    REQUIRE(engine.functions <= 3 * static_cast<int>(Compiler::spareCount));
  }
  CHECK(compiler.compile(std::vector{fill(-1), fill(count - 100)})[0] == held[0]);
  CHECK(engine.modules == count + 1);
}

TEST_CASE("a refused module is interpreted, and leaves nothing behind") {
  Compiler compiler = countingCompiler();
  engine.refuses = true;
  const auto executable = compiler.compile(std::vector{fill(7)})[0];
  int32_t result = 0;
  const auto address = reinterpret_cast<kernel::Word>(&result);
  alignas(64) static std::byte scratch[1 << 16];
  REQUIRE(executable->scratchBytes({}) <= sizeof scratch);
  executable->run(&address, 0, 1, scratch);
  CHECK(result == 7);
  engine.refuses = false;
  compiler.compile(std::vector{fill(7)});
  CHECK(engine.functions == 1);
}

}  // namespace treejit::wasm
