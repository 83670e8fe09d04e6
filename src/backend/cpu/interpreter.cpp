#include "backend/cpu/interpreter.h"

#include "backend/cpu/layout.h"
#include "backend/cpu/machine.h"
#include "backend/cpu/matmul.h"
#include "backend/cpu/routines/routines.h"

namespace treejit::cpu {
namespace {

class Loop final : public Executable {
 public:
  explicit Loop(const kernel::Kernel& kernel) : program_(compileBlocks(kernel)) {}

  [[nodiscard]] size_t scratchBytes(std::span<const kernel::Word> parameters) const override {
    return layoutOf(program_, parameters.data()).total;
  }

  void run(const kernel::Word* arguments, int32_t begin, int32_t end,
           std::byte* scratch) const override {
    Box box = wholeBox(program_.kernel, arguments + program_.kernel.buffers.size());
    box.begin[0] = begin;
    box.end[0] = end;
    runBlocks(program_, arguments, box, scratch);
  }

 private:
  BlockProgram program_;
};

std::shared_ptr<const Executable> executableFor(const kernel::Kernel& kernel) {
  if (kernel.kind == kernel::Kind::Matmul) return makeMatmul(kernel);
  if (kernel.kind == kernel::Kind::Routine) return makeRoutine(kernel);
  return std::make_shared<Loop>(kernel);
}

}  // namespace

std::vector<std::shared_ptr<const Executable>> interpret(std::span<const kernel::Kernel> kernels) {
  std::vector<std::shared_ptr<const Executable>> executables;
  for (const kernel::Kernel& kernel : kernels) executables.push_back(executableFor(kernel));
  return executables;
}

}  // namespace treejit::cpu
