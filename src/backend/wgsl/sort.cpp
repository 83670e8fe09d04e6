// A stable merge sort in which every element finds its own place: first within a short run, by
// counting, and then in runs of doubling length, by a binary search of the neighbouring run.
#include <utility>

#include "backend/wgsl/expressions.h"
#include "backend/wgsl/launchers.h"

namespace treejit::wgsl {
namespace {

constexpr int64_t firstRun = 64;

constexpr std::string_view findRun = R"(let index = position % u.size;
let row = position - index;
let start = index - index % u.run;
)";

// Reads the values; writes keys and their indices.
constexpr std::string_view sortRuns = R"(let key = keyOf(load0(position));
var place = row + start;
for (var other = start; other < min(start + u.run, u.size); other++) {
  let otherKey = keyOf(load0(row + other));
  place += u32(otherKey < key || (otherKey == key && other < index));
}
store1(place, key);
store2(place, index);
)";

// Reads keys and indices, and writes both. Among equal keys, those of the earlier run come first.
constexpr std::string_view mergeRuns = R"(let key = load0(position);
let neighbour = min(start ^ u.run, u.size);
var low = neighbour;
var high = min(neighbour + u.run, u.size);
while (low < high) {
  let middle = low + (high - low) / 2u;
  let otherKey = load0(row + middle);
  if (otherKey < key || (otherKey == key && neighbour < start)) {
    low = middle + 1u;
  } else {
    high = middle;
  }
}
let place = row + (start & ~u.run) + (index - start) + (low - neighbour);
store2(place, key);
store3(place, load1(position));
)";

// Keys order as unsigned numbers do.
std::string_view keyFunction(DType dtype) {
  if (dtype == DType::UInt32) return "fn keyOf(x: u32) -> u32 { return x; }";
  if (!isFloat(dtype)) return "fn keyOf(x: i32) -> u32 { return bitcast<u32>(x) ^ 0x80000000u; }";
  return R"(fn keyOf(x: f32) -> u32 {
  let size = bitcast<u32>(x) & 0x7fffffffu;
  let key = select(0x80000000u + size, 0x80000000u - size, size != bitcast<u32>(x));
  return select(key, 0xffffffffu, isNan(x));
})";
}

}  // namespace

Launcher compileSort(const kernel::Kernel& kernel, Library& library) {
  const DType dtype = kernel.buffers[0];
  const Slot in = reading(DType::UInt32);
  const Slot out = writing(DType::UInt32);
  const std::vector<std::string_view> fields{"count", "size", "run"};
  ShaderWriter first({reading(dtype), out, out}, fields);
  declareIsNan(first);
  first.declare(keyFunction(dtype));
  const Pass sort = first.finish(library, cat(oneInvocationEach, findRun, sortRuns));
  const Pass merge = ShaderWriter({in, in, out, out}, fields)
                         .finish(library, cat(oneInvocationEach, findRun, mergeRuns));
  const std::string_view result = kernel.routine == kernel::Routine::ArgSort
                                      ? "i32(load1(position))"
                                      : "load0(position - position % u.size + load1(position))";
  const Pass collect =
      ShaderWriter({reading(dtype), in, writing(kernel.buffers[1])}, {"count", "size"})
          .finish(library, cat(oneInvocationEach, "store2(position, ", result, ");\n"));

  return [=](Recorder& recorder, const Call& call) {
    const int64_t count = call.positions(0, 2);
    const int64_t size = call.extents[1];
    // Keys and indices, and a second pair to merge them into.
    std::vector<Place> lists;
    for (int list = 0; list < 4; ++list) lists.push_back(recorder.take(4 * count));
    recorder.dispatchEach(sort, {call.buffers[0], lists[0], lists[1]}, count, {size, firstRun});
    for (int64_t run = firstRun; run < size; run *= 2) {
      recorder.dispatchEach(merge, lists, count, {size, run});
      std::swap(lists[0], lists[2]);
      std::swap(lists[1], lists[3]);
    }
    recorder.dispatchEach(collect, {call.buffers[0], lists[1], call.buffers[1]}, count, {size});
    for (const Place& list : lists) recorder.give(list);
  };
}

}  // namespace treejit::wgsl
