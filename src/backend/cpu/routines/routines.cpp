#include "backend/cpu/routines/routines.h"

#include "backend/cpu/layout.h"
#include "backend/cpu/positions.h"
#include "base/checked.h"

namespace treejit::cpu {
namespace {

using kernel::Routine;

class RoutineCall final : public Executable {
 public:
  explicit RoutineCall(kernel::Kernel kernel) : kernel_(std::move(kernel)) {
    ensure(byteSize(kernel_.buffers[0]) >= 4, "a routine's elements are not narrow");
  }

  [[nodiscard]] size_t scratchBytes(std::span<const kernel::Word> parameters) const override {
    const Box box = wholeBox(kernel_, parameters.data());
    const int64_t size = box.end[1];
    if (box.count(0, kernel_.axisCount()) == 0) return 0;
    switch (kernel_.routine) {
      case Routine::Sort:
      case Routine::ArgSort:
        return scratchSize(
            sortScratchBytes(kernel_.buffers[0], size, kernel_.routine == Routine::ArgSort));
      case Routine::Cholesky: return scratchSize(checkedMultiply(size * 8, size + 1));
      case Routine::Solve: return scratchSize(checkedMultiply(size * 8, size + box.end[2]));
      default: return 0;
    }
  }

  void run(const kernel::Word* arguments, int32_t begin, int32_t end,
           std::byte* scratch) const override {
    const size_t last = kernel_.buffers.size() - 1;
    const Box box = wholeBox(kernel_, arguments + last + 1);
    if (box.count(1, kernel_.axisCount()) == 0) return;
    const Routine routine = kernel_.routine;
    const int64_t size = box.end[1];
    const int64_t sides = kernel_.axisCount() > 2 ? box.end[2] : 1;
    const int64_t inputCount = routine >= Routine::Cholesky ? size * size : size * sides;
    const int64_t resultCount = routine == Routine::Solve ? size * sides : inputCount;
    for (int32_t index = begin; index < end; ++index) {
      const auto part = [&](size_t buffer, int64_t count) {
        return pointerTo<std::byte>(arguments[buffer] +
                                    (index * count * byteSize(kernel_.buffers[buffer])));
      };
      const Problem problem{kernel_.buffers[0],
                            static_cast<size_t>(size),
                            static_cast<size_t>(sides),
                            part(0, inputCount),
                            part(1, resultCount),
                            part(last, resultCount),
                            scratch};
      switch (routine) {
        case Routine::Sort:
        case Routine::ArgSort: sort(problem, routine == Routine::ArgSort); break;
        case Routine::Cholesky: cholesky(problem); break;
        case Routine::Solve: solve(problem); break;
        default: runningTotal(problem, routine == Routine::RunningProduct);
      }
    }
  }

 private:
  kernel::Kernel kernel_;
};

}  // namespace

std::shared_ptr<const Executable> makeRoutine(const kernel::Kernel& kernel) {
  return std::make_shared<RoutineCall>(kernel);
}

}  // namespace treejit::cpu
