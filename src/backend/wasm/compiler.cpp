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
#include "kernel/contraction.h"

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

// The functions of one module, and the executable that waits for each.
struct Compiler::Batch {
  std::vector<Function> functions;
  std::vector<CompiledLoops*> owners;
};

std::vector<std::shared_ptr<const Executable>> Compiler::compile(std::span<const Kernel> kernels) {
  Batch batch;
  std::vector<std::shared_ptr<const Executable>> executables;
  std::vector<int> emitted;
  for (int index = 0; index < std::ssize(kernels); ++index) {
    executables.push_back(find(kernels[index]));
    if (executables.back() != nullptr) continue;
    executables.back() = emit(kernels[index], batch);
    emitted.push_back(index);
  }
  std::vector<Entry> entries(batch.functions.size());
  if (!entries.empty() &&
      !engine_.install(encodeModule(batch.functions, engine_.sharesMemory), entries)) {
    return interpret_(kernels);
  }
  for (size_t index = 0; index < entries.size(); ++index)
    batch.owners[index]->entry = entries[index];
  for (const int index : emitted) remember({kernels[index], executables[index], ++clock_});
  if (records_.size() >= nextSweep_) forgetUnused();
  return executables;
}

std::shared_ptr<const Executable> Compiler::find(const Kernel& kernel) {
  const int known =
      recordsByHash_.find(kernel.hash(), [&](int at) { return records_[at].kernel == kernel; });
  if (known == HashIndex::none) return nullptr;
  records_[known].lastUse = ++clock_;
  return records_[known].executable;
}

void Compiler::remember(Record record) {
  const size_t hash = record.kernel.hash();
  records_.push_back(std::move(record));
  recordsByHash_.add(hash, static_cast<int>(records_.size()) - 1);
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
    if (engine_.install(encodeModule(functions, engine_.sharesMemory), entries))
      tiles = std::move(entries);
  }
  return tiles;
}

// A sweep waits until the records have doubled, so it costs a constant for each.
void Compiler::forgetUnused() {
  recordsByHash_.clear();
  for (Record& record : std::exchange(records_, {})) {
    if (record.executable.use_count() > 1 || record.lastUse + spareCount > clock_)
      remember(std::move(record));
  }
  nextSweep_ = 2 * std::max(records_.size(), spareCount);
}

}  // namespace treejit::wasm
