// Running sums and products. Blocks of a row are scanned in workgroup memory, their totals are
// scanned in the same way, and each block then takes in the total of those before it.
#include <algorithm>
#include <array>
#include <bit>

#include "backend/wgsl/launchers.h"

namespace treejit::wgsl {
namespace {

// Reads the values; writes their running totals within blocks, and the total of each block.
constexpr std::string_view scanBlocks = R"(let block = group * (256u / u.width) + thread / u.width;
let lane = thread % u.width;
let row = block / u.blocks;
let index = block % u.blocks * u.width + lane;
let exists = row < u.rows && index < u.size;
var total = load0(select(0u, row * u.size + index, exists));
for (var reach = 1u; reach < u.width; reach <<= 1u) {
  totals[thread] = total;
  workgroupBarrier();
  if (lane >= reach) { total = combine(totals[thread - reach], total); }
  workgroupBarrier();
}
if (!exists) { return; }
store1(row * u.size + index, total);
if (lane + 1u == u.width || index + 1u == u.size) { store2(block, total); }
)";

// Reads the running totals of blocks; updates the result.
constexpr std::string_view joinBlocks = R"(let block = position % u.size / 256u;
if (block == 0u) { return; }
store1(position, combine(load0(position / u.size * u.blocks + block - 1u), load1(position)));
)";

struct RunningTotal {
  Pass scan;
  Pass join;

  void record(Recorder& recorder, const Place& values, const Place& result, int64_t rows,
              int64_t size) const {
    const auto width = std::min<int64_t>(
        groupSize, static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(size))));
    const int64_t blocks = ceilDivide(size, width);
    const Place totals = recorder.take(rows * blocks * byteSize(scan.elements[0]));
    recorder.dispatch(scan, std::array{values, result, totals},
                      ceilDivide(rows * blocks, groupSize / width),
                      std::array{rows, size, width, blocks});
    if (blocks > 1) {
      const Place running = recorder.take(totals.bytes);
      record(recorder, totals, running, rows, blocks);
      recorder.dispatchEach(join, {running, result}, rows * size, {size, blocks});
      recorder.give(running);
    }
    recorder.give(totals);
  }

  void operator()(Recorder& recorder, const Call& call) const {
    record(recorder, call.buffers[0], call.buffers[1], call.extents[0], call.extents[1]);
  }
};

}  // namespace

Launcher compileRunningTotal(const kernel::Kernel& kernel, Library& library) {
  const DType dtype = kernel.buffers[0];
  const std::string_view type = typeName(kernel::valueTypeOf(dtype));
  const std::string combine =
      cat("fn combine(a: ", type, ", b: ", type, ") -> ", type, " { return a ",
          kernel.routine == kernel::Routine::RunningSum ? "+" : "*", " b; }");
  ShaderWriter scan({reading(dtype), writing(dtype), writing(dtype)},
                    {"rows", "size", "width", "blocks"});
  scan.declare(cat("var<workgroup> totals: array<", type, ", 256>;\n", combine));
  ShaderWriter join({reading(dtype), updating(dtype)}, {"count", "size", "blocks"});
  join.declare(combine);
  return RunningTotal{scan.finish(library, scanBlocks),
                      join.finish(library, cat(oneInvocationEach, joinBlocks))};
}

}  // namespace treejit::wgsl
