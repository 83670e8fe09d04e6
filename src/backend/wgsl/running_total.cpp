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
let element = (row / u.columns * u.size + index) * u.columns + row % u.columns;
var total = load0(select(0u, element, exists));
for (var reach = 1u; reach < u.width; reach <<= 1u) {
  totals[thread] = total;
  workgroupBarrier();
  if (lane >= reach) { total = combine(totals[thread - reach], total); }
  workgroupBarrier();
}
if (!exists) { return; }
store1(element, total);
if (lane + 1u == u.width || index + 1u == u.size) { store2(block, total); }
)";

// Reads the running totals of blocks; updates the result.
constexpr std::string_view joinBlocks = R"(let block = position / u.columns % u.size / 256u;
if (block == 0u) { return; }
let row = position / u.columns / u.size * u.columns + position % u.columns;
store1(position, combine(load0(row * u.blocks + block - 1u), load1(position)));
)";

struct RunningTotal {
  Pass scan;
  Pass join;

  // The elements of so many rows, the `columns` of a matrix, take turns in memory.
  void record(Recorder& recorder, const Place& values, const Place& result, int64_t rows,
              int64_t size, int64_t columns) const {
    const auto width = std::min<int64_t>(
        groupSize, static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(size))));
    const int64_t blocks = ceilDivide(size, width);
    const Place totals = recorder.take(rows * blocks * byteSize(scan.elements[0]));
    recorder.dispatch(scan, std::array{values, result, totals},
                      ceilDivide(rows * blocks, groupSize / width),
                      std::array{rows, size, width, blocks, columns});
    if (blocks > 1) {
      const Place running = recorder.take(totals.bytes);
      record(recorder, totals, running, rows, blocks, 1);
      recorder.dispatchEach(join, {running, result}, rows * size, {size, blocks, columns});
      recorder.give(running);
    }
    recorder.give(totals);
  }

  void operator()(Recorder& recorder, const Call& call) const {
    const int64_t columns = call.extents.size() > 2 ? call.extents[2] : 1;
    record(recorder, call.buffers[0], call.buffers[1], call.extents[0] * columns, call.extents[1],
           columns);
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
                    {"rows", "size", "width", "blocks", "columns"});
  scan.declare(cat("var<workgroup> totals: array<", type, ", 256>;\n", combine));
  ShaderWriter join({reading(dtype), updating(dtype)}, {"count", "size", "blocks", "columns"});
  join.declare(combine);
  return RunningTotal{scan.finish(library, scanBlocks),
                      join.finish(library, cat(oneInvocationEach, joinBlocks))};
}

}  // namespace treejit::wgsl
