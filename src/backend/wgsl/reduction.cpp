// A workgroup takes several rows, and gives each a power of two of lanes. The lanes stride along
// the row, and then combine their results through workgroup memory. The number of lanes is a
// uniform, so one pipeline suits short rows and long ones.
#include <algorithm>
#include <bit>

#include "backend/wgsl/body_writer.h"
#include "backend/wgsl/expressions.h"
#include "backend/wgsl/launchers.h"

namespace treejit::wgsl {
namespace {

using kernel::Instruction;
using kernel::Kernel;
using kernel::Opcode;
using kernel::ValueId;

// They fill half of the 16 KiB of workgroup memory that every device has.
constexpr size_t reductionsAtOnce = 8;
constexpr int64_t positionsPerLane = 8;
// Where neighbours in memory belong to different rows, a workgroup takes up to this many side by
// side, as long as there are workgroups enough.
constexpr int64_t coalescedRows = 32;
constexpr int64_t rowsThatFillDevice = 65536;
constexpr int64_t turnsToCombine = std::bit_width(unsigned{groupSize});

class ReductionWriter {
 public:
  explicit ReductionWriter(const Kernel& kernel)
      : kernel_(&kernel),
        shader_(slotsOf(kernel), {"rows", "rowLength", "laneShift"}, kernel.parameterCount),
        body_(kernel, shader_) {}

  [[nodiscard]] bool walksColumns() const { return kernel_->vectorAxis < kernel_->parallelCount; }
  [[nodiscard]] const std::vector<kernel::Stage>& stages() const { return body_.schedule().stages; }

  Pass write(Library& library) {
    std::string main = findRow();
    size_t widest = 0;
    for (const kernel::Stage& stage : stages()) {
      main += passOverRow(stage);
      for (std::span<const ValueId> left = stage.reductions; !left.empty();) {
        const size_t count = std::min(left.size(), reductionsAtOnce);
        main += combineLanes(left.first(count));
        left = left.subspan(count);
        widest = std::max(widest, count);
      }
    }
    if (widest > 0) {
      shader_.declare(cat("var<workgroup> partials: array<u32, ", widest * groupSize, ">;"));
    }
    return shader_.finish(
        library, cat(main, "if (lane != 0u || row >= u.rows) { return; }\n", body_.finalStores()));
  }

 private:
  // Invocations past the last row must still reach the barriers, so they get an empty row.
  [[nodiscard]] std::string findRow() const {
    std::string text = "let lanes = 1u << u.laneShift;\nlet rowShift = 8u - u.laneShift;\n";
    text += walksColumns() ? R"(let lane = thread >> rowShift;
let laneStep = 1u << rowShift;
let row = (group << rowShift) + (thread & (laneStep - 1u));
)"
                           : R"(let lane = thread & (lanes - 1u);
let laneStep = 1u;
let row = (group << rowShift) + (thread >> u.laneShift);
)";
    text += body_.positions(0, kernel_->parallelCount, "min(row, u.rows - 1u)");
    std::string length = "u.rowLength";
    if (kernel_->splitTotal) {
      const std::string piece = body_.size(kernel_->extents[kernel_->parallelCount]);
      length = cat("u.rowLength / ", piece, " * min(", piece, ", ",
                   body_.size(*kernel_->splitTotal), " - i0 * ", piece, ")");
    }
    return cat(text, "let rowLength = select(0u, ", length, ", row < u.rows);\n");
  }

  std::string combine(ValueId reduction, const std::string& left, const std::string& right) {
    const Instruction& instruction = kernel_->body[reduction];
    return operationExpression(shader_, static_cast<Opcode>(instruction.immediate),
                               instruction.type, {left, right});
  }

  // A float sum moves into a coarser one every 32 turns, and that into a third, so that few small
  // terms meet a large total. Compensated summation would not survive a driver's fast math.
  std::string passOverRow(const kernel::Stage& stage) {
    std::vector<ValueId> roots = body_.operandsOf(stage.stores);
    std::string start;
    std::string gather;
    std::string toCoarse;
    std::string toCoarsest;
    std::string end;
    for (const ValueId reduction : stage.reductions) {
      const Instruction& instruction = kernel_->body[reduction];
      const auto combiner = static_cast<Opcode>(instruction.immediate);
      const std::string name = nameOf(reduction);
      roots.push_back(instruction.operands[0]);
      start +=
          cat("var ", name, " = ",
              constantExpression(instruction.type, identityOf(combiner, instruction.type)), ";\n");
      gather += cat(name, " = ", combine(reduction, name, nameOf(instruction.operands[0])), ";\n");
      if (combiner != Opcode::Add || !isFloat(instruction.type)) continue;
      const std::string coarse = cat("coarse", reduction);
      const std::string coarsest = cat("coarsest", reduction);
      start += cat("var ", coarse, " = 0f;\nvar ", coarsest, " = 0f;\n");
      toCoarse += cat(coarse, " += ", name, ";\n", name, " = 0f;\n");
      toCoarsest += cat(coarsest, " += ", coarse, ";\n", coarse, " = 0f;\n");
      end += cat(name, " = ", coarsest, " + (", coarse, " + ", name, ");\n");
    }
    if (!end.empty()) {
      toCoarse += cat("if ((turn & 1023u) == 1023u) {\n", indented(toCoarsest), "}\n");
      gather += cat("let turn = along >> u.laneShift;\nif ((turn & 31u) == 31u) {\n",
                    indented(toCoarse), "}\n");
    }
    for (const int store : stage.stores) gather += body_.store(store);

    start += body_.computeOutsideRow(roots);
    const std::string turn =
        cat(body_.positions(kernel_->parallelCount, kernel_->axisCount(), "along"),
            body_.computeInRow(roots), gather);
    for (const ValueId reduction : stage.reductions) body_.assume(reduction);
    return cat(start, "for (var along = lane; along < rowLength; along += lanes) {\n",
               indented(turn), "}\n", end);
  }

  // Leaves each row's results in all of its lanes.
  std::string combineLanes(std::span<const ValueId> reductions) {
    std::string publish;
    std::string merge;
    std::string collect;
    for (size_t index = 0; index < reductions.size(); ++index) {
      const std::string name = nameOf(reductions[index]);
      const DType type = kernel_->body[reductions[index]].type;
      const auto partial = [&](std::string_view shift) {
        return cat("partials[", index * groupSize, "u + thread", shift, "]");
      };
      const std::string other = cat("other", index);
      const std::string write = cat(partial(""), " = ", toBits(type, name), ";\n");
      publish += write;
      merge += cat("let ", other, " = ", fromBits(type, partial(" + reach * laneStep")), ";\n",
                   name, " = ", combine(reductions[index], name, other), ";\n", write);
      collect += cat(name, " = ", fromBits(type, partial(" - lane * laneStep")), ";\n");
    }
    const std::string step =
        cat("if (lane < reach) {\n", indented(merge), "}\nworkgroupBarrier();\n");
    return cat(publish, "workgroupBarrier();\n",
               "for (var reach = lanes >> 1u; reach > 0u; reach >>= 1u) {\n", indented(step), "}\n",
               collect, "workgroupBarrier();\n");
  }

  const Kernel* kernel_;
  ShaderWriter shader_;
  BodyWriter body_;
};

int64_t powerOfTwoFrom(int64_t count) {
  return static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(count)));
}

int64_t lanesFor(int64_t rows, int64_t rowLength, bool walksColumns) {
  int64_t most = groupSize;
  if (walksColumns) {
    const int64_t sideBySide = powerOfTwoFrom(ceilDivide(rows, groupsThatFillDevice));
    most = rows >= rowsThatFillDevice ? 1 : most / std::min(coalescedRows, sideBySide);
  }
  return std::min(most, powerOfTwoFrom(ceilDivide(rowLength, positionsPerLane)));
}

}  // namespace

Launcher compileReduction(const Kernel& kernel, Library& library) {
  ReductionWriter writer(kernel);
  int64_t combinations = 0;
  for (const kernel::Stage& stage : writer.stages()) {
    combinations += ceilDivide(std::ssize(stage.reductions), int64_t{reductionsAtOnce});
  }
  return [pass = writer.write(library), walksColumns = writer.walksColumns(),
          stageCount = std::ssize(writer.stages()), combinations,
          parallelCount = kernel.parallelCount](Recorder& recorder, const Call& call) {
    const int64_t rows = call.positions(0, parallelCount);
    const int64_t rowLength = call.positions(parallelCount, static_cast<int>(call.extents.size()));
    const int64_t lanes = lanesFor(rows, rowLength, walksColumns);
    recorder.requireTurns((stageCount * (ceilDivide(rowLength, lanes) + 1)) +
                          (combinations * turnsToCombine));
    const std::array<int64_t, 3> fields{rows, rowLength,
                                        std::countr_zero(static_cast<uint64_t>(lanes))};
    recorder.dispatch(pass, call.buffers, ceilDivide(rows, groupSize / lanes), fields,
                      call.parameters);
  };
}

}  // namespace treejit::wgsl
