#include "backend/wasm/compiler.h"

#include <algorithm>
#include <utility>

#include "backend/wasm/loops.h"
#include "backend/wasm/matmul.h"
#include "backend/wasm/matmul_parts.h"
#include "backend/wasm/module.h"
#include "backend/wasm/tiles.h"
#include "backend/wasm/transposing.h"
#include "base/checked.h"

namespace treejit::wasm {
namespace {

using kernel::Kernel;

class CompiledLoops final : public Executable {
 public:
  CompiledLoops(const Kernel& kernel, size_t scratchPerPosition, void (*release)(Entry))
      : rowExtents_(kernel.extents.begin() + kernel.parallelCount, kernel.extents.end()),
        scratchPerPosition_(scratchPerPosition),
        release_(release) {}
  ~CompiledLoops() override {
    if (entry != nullptr) release_(entry);
  }

  [[nodiscard]] size_t scratchBytes(std::span<const kernel::Word> parameters) const override {
    auto bytes = static_cast<int64_t>(scratchPerPosition_);
    for (const Dim& extent : rowExtents_)
      bytes = checkedMultiply(bytes, extent.evaluate(parameters));
    return std::min<uint64_t>(bytes, SIZE_MAX);
  }

  void run(const kernel::Word* arguments, int32_t begin, int32_t end,
           std::byte* scratch) const override {
    entry(arguments, begin, end, scratch);
  }

  Entry entry = nullptr;

 private:
  std::vector<Dim> rowExtents_;
  size_t scratchPerPosition_;
  void (*release_)(Entry);
};

}  // namespace

// What one call of `compile` adds. It is forgotten again unless its module is installed.
struct Compiler::Batch {
  std::vector<Function> functions;
  std::vector<CompiledLoops*> owners;
  std::unordered_multimap<size_t, Record> records;
};

std::vector<std::shared_ptr<const Executable>> Compiler::compile(std::span<const Kernel> kernels) {
  Batch batch;
  std::vector<std::shared_ptr<const Executable>> executables;
  for (const Kernel& kernel : kernels) executables.push_back(findOrEmit(kernel, batch));
  std::vector<Entry> entries(batch.functions.size());
  if (!entries.empty() && !engine_.install(encodeModule(batch.functions), entries)) {
    return interpret_(kernels);
  }
  for (size_t index = 0; index < entries.size(); ++index)
    batch.owners[index]->entry = entries[index];
  for (auto& [hash, record] : batch.records) records_.emplace(hash, std::move(record));
  if (records_.size() >= nextSweep_) forgetUnused();
  return executables;
}

std::shared_ptr<const Executable> Compiler::findOrEmit(const Kernel& kernel, Batch& batch) {
  const size_t hash = kernel.hash();
  for (auto* records : {&records_, &batch.records}) {
    for (auto [at, end] = records->equal_range(hash); at != end; ++at) {
      if (at->second.kernel != kernel) continue;
      at->second.lastUse = ++clock_;
      return at->second.executable;
    }
  }
  std::shared_ptr<const Executable> executable = emit(kernel, batch);
  batch.records.emplace(hash, Record{kernel, executable, ++clock_});
  return executable;
}

std::shared_ptr<const Executable> Compiler::emit(const Kernel& kernel, Batch& batch) {
  if (kernel.kind == kernel::Kind::Routine) return interpret_({&kernel, 1})[0];
  if (kernel.kind == kernel::Kind::Matmul) {
    if (const std::optional<Kernel> loop = matmulAsLoop(kernel)) return emit(*loop, batch);
    const std::span<const Entry> tiles = tilesOf(contractionOf(kernel).type);
    if (tiles.empty()) return interpret_({&kernel, 1})[0];
    return tiledMatmul(kernel, emitPlain(epilogueOf(kernel), batch), tiles);
  }
  const std::optional<Transposition> transposition = findTransposition(kernel);
  if (!transposition) return emitPlain(kernel, batch);
  return transposingLoop(kernel, *transposition, emitPlain(transposition->block, batch),
                         emitPlain(kernel, batch));
}

std::shared_ptr<const Executable> Compiler::emitPlain(const Kernel& kernel, Batch& batch) const {
  LoopFunction loops = emitLoops(kernel, engine_.features);
  auto executable =
      std::make_shared<CompiledLoops>(kernel, loops.scratchPerPosition, engine_.release);
  batch.functions.push_back(std::move(loops.function));
  batch.owners.push_back(executable.get());
  return executable;
}

std::span<const Entry> Compiler::tilesOf(DType type) {
  std::vector<Entry>& tiles = tiles_[isWide(type) ? 1 : 0];
  if (tiles.empty()) {
    const std::vector<Function> functions = emitTiles(type, engine_.features);
    std::vector<Entry> entries(functions.size());
    if (engine_.install(encodeModule(functions), entries)) tiles = std::move(entries);
  }
  return tiles;
}

// A sweep waits until the records have doubled, so it costs a constant for each.
void Compiler::forgetUnused() {
  for (auto at = records_.begin(); at != records_.end();) {
    const Record& record = at->second;
    const bool isStale =
        record.executable.use_count() == 1 && record.lastUse + spareCount <= clock_;
    at = isStale ? records_.erase(at) : std::next(at);
  }
  nextSweep_ = 2 * std::max(records_.size(), spareCount);
}

}  // namespace treejit::wasm
