// Cholesky factors and linear solves. Each column is a dispatch of its own, so that the whole
// device works on it, whether there is one large matrix or many small ones.
#include <utility>

#include "backend/wgsl/launchers.h"

namespace treejit::wgsl {
namespace {

constexpr DType real = DType::Float32;

// One invocation for each row. Reads the matrix; updates the factor. Each invocation works out the
// pivot for itself, and one that is not positive spreads NaN to the last element.
constexpr std::string_view factorColumn = R"(let row = position % u.size;
let own = position * u.size;
let top = (position - row + u.column) * u.size;
if (row < u.column) {
  store1(own + u.column, 0f);
  return;
}
var pivot = load0(top + u.column);
var rest = load0(own + u.column);
for (var k = 0u; k < u.column; k++) {
  let above = load1(top + k);
  pivot -= above * above;
  rest -= load1(own + k) * above;
}
let isPositive = bitcast<u32>(pivot) - 1u < 0x7f800000u;
let root = select(bitcast<f32>(0x7fc00000u | u.zero), sqrt(pivot), isPositive);
store1(own + u.column, select(rest / root, root, row == u.column));
)";

// One invocation for each element. Updates the factor.
constexpr std::string_view spreadFailure = R"(let area = u.size * u.size;
let cell = position % area;
if (cell + 1u == area || cell % u.size > cell / u.size) { return; }
let last = load0(position - cell + area - 1u);
if ((last & 0x7fffffffu) > 0x7f800000u) { store0(position, last); }
)";

// The rest work on [A | B], whose lines are `u.width` long.
constexpr std::string_view findCell = R"(let line = position / u.width;
let column = position % u.width;
)";

constexpr std::string_view augment = R"(if (column < u.size) {
  store2(position, load0(line * u.size + column));
} else {
  store2(position, load1(line * (u.width - u.size) + column - u.size));
}
)";

// One invocation for each problem. Reads the system; writes the line with the largest pivot.
constexpr std::string_view choosePivot = R"(var best = position * u.size + u.column;
for (var line = best + 1u; line < (position + 1u) * u.size; line++) {
  if (abs(load0(line * u.width + u.column)) > abs(load0(best * u.width + u.column))) {
    best = line;
  }
}
store1(position, best);
)";

// Reads the system and the pivots; writes the system with the pivot's line swapped into place and
// its column cleared from all other lines, which leaves no serial back substitution.
constexpr std::string_view eliminate = R"(let pivot = load1(line / u.size);
let top = line - line % u.size + u.column;
let source = select(select(line, top, line == pivot), pivot, line == top);
var value = load0(source * u.width + column);
if (line != top && column > u.column) {
  let factor = load0(source * u.width + u.column) / load0(pivot * u.width + u.column);
  value -= factor * load0(pivot * u.width + column);
}
store2(position, value);
)";

// One invocation for each element of the solution.
constexpr std::string_view divideByDiagonal = R"(let line = position / (u.width - u.size);
let column = u.size + position % (u.width - u.size);
store1(position, load0(line * u.width + column) / load0(line * u.width + line % u.size));
)";

}  // namespace

Launcher compileCholesky(Library& library) {
  const Pass factor = ShaderWriter({reading(real), updating(real)}, {"count", "size", "column"})
                          .finish(library, cat(oneInvocationEach, factorColumn));
  const Pass spread = ShaderWriter({updating(DType::UInt32)}, {"count", "size"})
                          .finish(library, cat(oneInvocationEach, spreadFailure));
  return [=](Recorder& recorder, const Call& call) {
    const int64_t size = call.extents[1];
    const int64_t lines = call.positions(0, 2);
    for (int64_t column = 0; column < size; ++column) {
      recorder.dispatchEach(factor, call.buffers, lines, {size, column});
    }
    recorder.dispatchEach(spread, {call.buffers[1]}, lines * size, {size});
  };
}

Launcher compileSolve(Library& library) {
  const auto write = [&](std::vector<Slot> slots, const std::string& main) {
    return ShaderWriter(std::move(slots), {"count", "size", "width", "column"})
        .finish(library, cat(oneInvocationEach, main));
  };
  const Pass start = write({reading(real), reading(real), writing(real)}, cat(findCell, augment));
  const Pass choose = write({reading(real), writing(DType::UInt32)}, cat(choosePivot));
  const Pass clear =
      write({reading(real), reading(DType::UInt32), writing(real)}, cat(findCell, eliminate));
  const Pass divide = write({reading(real), writing(real)}, cat(divideByDiagonal));

  return [=](Recorder& recorder, const Call& call) {
    const int64_t problems = call.extents[0];
    const int64_t size = call.extents[1];
    const int64_t width = size + call.extents[2];
    const int64_t cells = problems * size * width;
    Place system = recorder.take(4 * cells);
    Place next = recorder.take(4 * cells);
    const Place pivots = recorder.take(4 * problems);
    recorder.dispatchEach(start, {call.buffers[0], call.buffers[1], system}, cells,
                          {size, width, 0});
    for (int64_t column = 0; column < size; ++column) {
      recorder.dispatchEach(choose, {system, pivots}, problems, {size, width, column});
      recorder.dispatchEach(clear, {system, pivots, next}, cells, {size, width, column});
      std::swap(system, next);
    }
    recorder.dispatchEach(divide, {system, call.buffers[2]}, call.positions(0, 3),
                          {size, width, 0});
    for (const Place& place : {system, next, pivots}) recorder.give(place);
  };
}

}  // namespace treejit::wgsl
