#include "bindings/wasm_backend.h"

#include <emscripten/em_js.h>

#include <cstdint>
#include <string>

#include "backend/cpu/interpreter.h"
#include "backend/wasm/assembler.h"
#include "backend/wasm/compiler.h"
#include "backend/wasm/module.h"
#include "base/error.h"

// clang-format off
// NOLINTBEGIN
EM_JS(bool, isValidModule, (const char* bytes, size_t size), {
  return WebAssembly.validate(new Uint8Array(wasmMemory.buffer, bytes >>> 0, size).slice());
});

// Puts function k of the module into the table at `slots[k]`. A slot of 0 asks for a new one.
EM_JS(bool, instantiateModule, (const char* bytes, size_t size, treejit::wasm::Entry* slots, size_t count), {
  let module, instance;
  try {
    module = new WebAssembly.Module(new Uint8Array(wasmMemory.buffer, bytes >>> 0, size).slice());
    instance = new WebAssembly.Instance(module, { 'core': { 'memory': wasmMemory } });
  } catch {
    return false;
  }
  const places = new Uint32Array(wasmMemory.buffer, slots >>> 0, count);
  for (let index = 0; index < count; index++) {
    places[index] ||= wasmTable.grow(1);
    wasmTable.set(places[index], instance.exports[index]);
    Module['threads'].noteKernel(places[index], module, index);
  }
  return true;
});

// Lets the engine collect the module once all its functions are gone.
EM_JS(void, clearSlot, (treejit::wasm::Entry slot), {
  wasmTable.set(slot, null);
  Module['threads'].noteKernel(slot);
});

EM_JS(bool, sharesMemory, (), { return !!Module['threads'].core; });
// NOLINTEND
// clang-format on

namespace treejit {
namespace {

using wasm::Entry;

std::vector<Entry>& freeSlots() {
  static auto* const slots = new std::vector<Entry>;
  return *slots;
}

bool install(std::string_view module, std::span<Entry> entries) {
  std::vector<Entry>& free = freeSlots();
  const size_t reused = std::min(free.size(), entries.size());
  std::copy(free.end() - reused, free.end(), entries.begin());
  if (!instantiateModule(module.data(), module.size(), entries.data(), entries.size())) {
    // A host may forbid compiling, and even validating: then the bare header fails too.
    const std::string_view header = module.substr(0, 8);
    ensure(
        isValidModule(module.data(), module.size()) || !isValidModule(header.data(), header.size()),
        "the module of a kernel is valid");
    return false;
  }
  free.resize(free.size() - reused);
  return true;
}

void release(Entry entry) {
  clearSlot(entry);
  freeSlots().push_back(entry);
}

}  // namespace

bool hasRelaxedSimd() {
  wasm::Assembler code(0);
  const wasm::Local zero = code.constant({});
  code.vector(wasm::Op::F32x4RelaxedMadd, zero, zero, zero);
  const wasm::Function probe = code.finish();
  const std::string module = wasm::encodeModule({&probe, 1});
  return isValidModule(module.data(), module.size());
}

std::vector<std::shared_ptr<const Executable>> compileToWasm(
    std::span<const kernel::Kernel> kernels) {
  static auto* const compiler = new wasm::Compiler(
      {{.relaxedSimd = hasRelaxedSimd()}, install, release, sharesMemory()}, cpu::interpret);
  return compiler->compile(kernels);
}

}  // namespace treejit
