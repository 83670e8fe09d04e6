// Turns kernels into executables on an engine, one module for each batch. It remembers every
// executable that is in use and some that were, so that equal kernels are compiled once.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "backend/executable.h"
#include "backend/wasm/engine.h"
#include "base/hash_index.h"

namespace treejit::wasm {

class Compiler {
 public:
  // How many unused executables are sure to be remembered.
  static constexpr size_t spareCount = 128;

  // `interpret` runs routines, and all kernels of a module that the engine refuses.
  Compiler(Engine engine, Backend interpret) : engine_(engine), interpret_(interpret) {}

  // No two of the kernels are equal, as in a plan. The compiler must outlive the results.
  std::vector<std::shared_ptr<const Executable>> compile(std::span<const kernel::Kernel> kernels);

 private:
  struct Record {
    kernel::Kernel kernel;
    std::shared_ptr<const Executable> executable;
    uint64_t lastUse = 0;
  };
  struct Batch;

  std::shared_ptr<const Executable> find(const kernel::Kernel& kernel);
  void remember(Record record);
  std::shared_ptr<const Executable> emit(const kernel::Kernel& kernel, Batch& batch);
  std::shared_ptr<const Executable> emitPlain(const kernel::Kernel& kernel, Batch& batch) const;
  std::span<const Entry> tilesOf(DType type);
  void forgetUnused();

  Engine engine_;
  Backend interpret_;
  std::vector<Record> records_;
  HashIndex recordsByHash_;
  uint64_t clock_ = 0;
  size_t nextSweep_ = 2 * spareCount;
  // For float32 and float64.
  std::array<std::vector<Entry>, 2> tiles_;
};

}  // namespace treejit::wasm
