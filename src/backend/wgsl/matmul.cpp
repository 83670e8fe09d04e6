// A workgroup of 16 x 16 invocations makes a 64 x 64 tile of the product. Slices of both factors,
// 16 deep, pass through workgroup memory, and each invocation keeps 4 x 4 sums in registers. Its
// rows and columns are 16 apart, so that neighbouring invocations store neighbouring elements.
//
// Few tiles would leave most of a GPU idle, so their depth is cut into pieces. Each piece then has
// a workgroup, and a second shader adds up their partial products and runs the epilogue.
#include <algorithm>
#include <cmath>
#include <optional>

#include "backend/wgsl/body_writer.h"
#include "backend/wgsl/launchers.h"
#include "kernel/contraction.h"

namespace treejit::wgsl {
namespace {

using kernel::Kernel;
using kernel::ValueId;

constexpr int64_t tileSide = 64;
constexpr int64_t sliceDepth = 16;
// Products this thin or small would leave most of a tile idle.
constexpr int64_t maxThinSide = 4;
constexpr int64_t maxSmallArea = 1024;
// Longer sums are gathered in parts, to keep their accuracy.
constexpr int64_t maxPlainDepth = 1024;
// Up to this depth, a second dispatch takes longer than pieces would save.
constexpr int64_t maxUncutDepth = 256;

// Each line of a slice has a spare entry, which spreads a column over the memory's banks.
constexpr std::string_view slices = R"(var<workgroup> leftSlice: array<vec4<f32>, 272>;
var<workgroup> rightSlice: array<vec4<f32>, 272>;)";

constexpr std::string_view findTile = R"(let columnTiles = (u.columns + 63u) / 64u;
let rowTiles = (u.rows + 63u) / 64u;
let firstColumn = group % columnTiles * 64u;
let firstRow = group / columnTiles % rowTiles * 64u;
let piece = group / columnTiles / rowTiles % u.pieces;
let batch = group / columnTiles / rowTiles / u.pieces;
let begin = piece * u.pieceDepth;
let end = min(begin + u.pieceDepth, u.depth);
let x = thread & 15u;
let y = thread >> 4u;
var sums = mat4x4<f32>();
var earlier = mat4x4<f32>();
)";

constexpr std::string_view shareSlices = R"(leftSlice[leftPlace] = nextLeft;
rightSlice[rightPlace] = nextRight;
workgroupBarrier();
)";

constexpr std::string_view multiplySlices = R"(for (var k = 0u; k < 16u; k++) {
  let a = leftSlice[k * 17u + y];
  let b = rightSlice[k * 17u + x];
  sums[0] = fma(vec4(a.x), b, sums[0]);
  sums[1] = fma(vec4(a.y), b, sums[1]);
  sums[2] = fma(vec4(a.z), b, sums[2]);
  sums[3] = fma(vec4(a.w), b, sums[3]);
}
workgroupBarrier();
)";

constexpr std::string_view setAside = R"(if ((start & 511u) == 496u) {
  earlier += sums;
  sums = mat4x4<f32>();
}
)";

// The copy keeps the running sums free of dynamic indices, and so in registers.
constexpr std::string_view finishTile = R"(var totals = earlier + sums;
for (var cell = 0u; cell < 16u; cell++) {
  let row = firstRow + y + (cell >> 2u) * 16u;
  let column = firstColumn + x + (cell & 3u) * 16u;
  if (row < u.rows && column < u.columns) {
    deliver(piece, batch, row, column, totals[cell >> 2u][cell & 3u]);
  }
}
)";

constexpr std::string_view findCell = R"(let column = position % u.columns;
let row = position / u.columns % u.rows;
let batch = position / u.columns / u.rows;
)";

// The pieces take about as many turns as adding them up does.
int64_t pieceDepthFor(int64_t tiles, int64_t depth) {
  if (depth <= maxUncutDepth) return maxUncutDepth;
  const auto balanced = static_cast<int64_t>(std::sqrt(static_cast<double>(depth)) / 2);
  const int64_t pieces = std::clamp(groupsThatFillDevice / tiles, int64_t{1}, balanced);
  return roundUp(ceilDivide(depth, pieces), sliceDepth);
}

bool isAtMost(const Dim& size, int64_t limit) {
  return size.isConstant() && size.constant() <= limit;
}

bool mayBeCut(const Kernel& kernel) {
  return !isAtMost(elementCount(std::span(kernel.extents).subspan(kernel.parallelCount)),
                   maxUncutDepth);
}

// The kernel's slots, and one for the partial products if there may be any.
std::vector<Slot> slotsWith(const Kernel& kernel, Slot partials) {
  std::vector<Slot> slots = slotsOf(kernel);
  partials.weight = std::ranges::max(slots, {}, &Slot::weight).weight;
  if (mayBeCut(kernel)) slots.push_back(partials);
  return slots;
}

// Writes one shader: the tiles, or the sums of their pieces.
class MatmulWriter {
 public:
  MatmulWriter(const Kernel& kernel, const Slot& partials)
      : kernel_(&kernel),
        shader_(slotsWith(kernel, partials),
                {"count", "rows", "columns", "depth", "pieces", "pieceDepth"},
                kernel.parameterCount),
        body_(kernel, shader_),
        contract_(body_.schedule().stages[0].reductions[0]),
        column_(kernel.parallelCount - 1),
        firstRow_(column_) {
    // All axes that leave the second factor alone count as rows, as those of a convolution do.
    while (firstRow_ > 0 && factor(1).strides[firstRow_ - 1] == 0) --firstRow_;
  }

  [[nodiscard]] int firstRow() const { return firstRow_; }

  [[nodiscard]] bool fillsTiles() const {
    const Dim rows = elementCount(std::span(kernel_->extents).first(column_).subspan(firstRow_));
    const Dim& columns = kernel_->extents[column_];
    return !isAtMost(rows, maxThinSide) && !isAtMost(columns, maxThinSide) &&
           !isAtMost(rows * columns, maxSmallArea);
  }

  [[nodiscard]] Kernel asReduction() const {
    Kernel loop = asSumOfProducts(*kernel_);
    loop.vectorAxis = factor(1).strides[column_] == 1 ? column_ : loop.axisCount() - 1;
    return loop;
  }

  Pass writeTiles(Library& library) {
    shader_.declare(slices);
    declareFactor(0, "left", "rows", firstRow_, column_);
    declareFactor(1, "right", "columns", column_, column_ + 1);
    declareFinish();
    std::string deliver = "finish(batch, row, column, sum);\n";
    if (mayBeCut(*kernel_)) {
      deliver = cat("if (u.pieces == 1u) {\n", indented(deliver), "} else {\n  store",
                    kernel_->buffers.size(),
                    "(piece * u.count + (batch * u.rows + row) * u.columns + column, sum);\n}\n");
    }
    shader_.declare(cat("fn deliver(piece: u32, batch: u32, row: u32, column: u32, sum: f32) {\n",
                        indented(deliver), "}"));

    // The next slices are on their way from memory while these are multiplied.
    const Dim depth = elementCount(std::span(kernel_->extents).subspan(kernel_->parallelCount));
    const std::string turn =
        cat(shareSlices, "nextLeft = ", slicePart(0, "left", "firstRow", "start + 16u"),
            "nextRight = ", slicePart(1, "right", "firstColumn", "start + 16u"), multiplySlices,
            isAtMost(depth, maxPlainDepth) ? "" : setAside);
    return shader_.finish(
        library, cat(findTile, "let leftPlace = ", placeInSlice(0), "let rightPlace = ",
                     placeInSlice(1), "var nextLeft = ", slicePart(0, "left", "firstRow", "begin"),
                     "var nextRight = ", slicePart(1, "right", "firstColumn", "begin"),
                     "for (var start = begin; start < end; start += 16u) {\n", indented(turn),
                     "}\n", finishTile));
  }

  Pass writeSums(Library& library) {
    declareFinish();
    return shader_.finish(library,
                          cat(oneInvocationEach, findCell, "var sum = 0f;\n",
                              "for (var piece = 0u; piece < u.pieces; piece++) {\n  sum += load",
                              kernel_->buffers.size(), "(piece * u.count + position);\n}\n",
                              "finish(batch, row, column, sum);\n"));
  }

 private:
  [[nodiscard]] ValueId factorLoad(int side) const {
    return kernel_->body[contract_].operands[side];
  }
  [[nodiscard]] const kernel::Access& factor(int side) const {
    return kernel_->accesses[kernel_->body[factorLoad(side)].immediate];
  }

  // A factor is 0 beyond its edges. Its own axes are first <= axis < end.
  void declareFactor(int side, std::string_view name, std::string_view count, int first, int end) {
    const std::string statements =
        cat("if (line >= u.", count, " || k >= u.depth) { return 0f; }\n",
            body_.positions(0, firstRow_, "batch"), body_.positions(first, end, "line"),
            body_.positions(kernel_->parallelCount, kernel_->axisCount(), "k"), "return ",
            body_.load(factorLoad(side)), ";\n");
    shader_.declare(
        cat("fn ", name, "(batch: u32, line: u32, k: u32) -> f32 {\n", indented(statements), "}"));
  }

  void declareFinish() {
    body_.assume(contract_);
    const std::string epilogue =
        cat(body_.positions(0, firstRow_, "batch"), body_.positions(firstRow_, column_, "row"),
            body_.positions(column_, column_ + 1, "column"), body_.finalStores());
    shader_.declare(cat("fn finish(batch: u32, row: u32, column: u32, ", nameOf(contract_),
                        ": f32) {\n", indented(epilogue), "}"));
  }

  // Neighbouring invocations read along whichever way the factor is contiguous.
  [[nodiscard]] bool runsDeep(int side) const { return factor(side).strides.back() == 1; }

  [[nodiscard]] std::string_view placeInSlice(int side) const {
    return runsDeep(side) ? "x * 17u + y;\n" : "y * 17u + x;\n";
  }

  // An invocation's four elements of the slice that begins at the depth `start`.
  [[nodiscard]] std::string slicePart(int side, std::string_view name, std::string_view first,
                                      std::string_view start) const {
    const std::string_view k = runsDeep(side) ? "x" : "y";
    const std::string_view line = runsDeep(side) ? "y" : "x";
    const std::string elements = join(std::array{0, 16, 32, 48}, ",\n", [&](int step) {
      return cat("  ", name, "(batch, ", first, " + ", line, " + ", step, "u, ", start, " + ", k,
                 ")");
    });
    return cat("vec4(\n", elements, ");\n");
  }

  const Kernel* kernel_;
  ShaderWriter shader_;
  BodyWriter body_;
  ValueId contract_;
  int column_;
  int firstRow_;
};

}  // namespace

Launcher compileMatmul(const Kernel& kernel, Library& library) {
  MatmulWriter writer(kernel, writing(DType::Float32));
  if (!writer.fillsTiles()) return compileReduction(writer.asReduction(), library);
  std::optional<Pass> sums;
  if (mayBeCut(kernel)) sums = MatmulWriter(kernel, reading(DType::Float32)).writeSums(library);
  return [pass = writer.writeTiles(library), sums, firstRow = writer.firstRow(),
          column = kernel.parallelCount - 1](Recorder& recorder, const Call& call) {
    const int64_t count = call.positions(0, column + 1);
    const int64_t rows = call.positions(firstRow, column);
    const int64_t columns = call.extents[column];
    const int64_t depth = call.positions(column + 1, static_cast<int>(call.extents.size()));
    const int64_t tiles =
        call.positions(0, firstRow) * ceilDivide(rows, tileSide) * ceilDivide(columns, tileSide);
    const int64_t pieceDepth = pieceDepthFor(tiles, depth);
    const int64_t pieces = std::max(ceilDivide(depth, pieceDepth), int64_t{1});
    recorder.requireTurns((ceilDivide(pieceDepth, sliceDepth) + 1) * (sliceDepth + 2));

    std::vector<Place> places = call.buffers;
    if (sums) places.push_back(recorder.take(pieces > 1 ? 4 * pieces * count : 0));
    const std::array fields{count, rows, columns, depth, pieces, pieceDepth};
    recorder.dispatch(pass, places, tiles * pieces, fields, call.parameters);
    if (!sums) return;
    if (pieces > 1) {
      recorder.dispatch(*sums, places, ceilDivide(count, groupSize), fields, call.parameters);
    }
    recorder.give(places.back());
  };
}

}  // namespace treejit::wgsl
