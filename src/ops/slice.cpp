// Windows: reading one is a view, and writing one is its pullback.
#include "ops/families.h"

namespace treejit::ops {
namespace {

// Whether it has the tensor's own axes, with no gaps.
bool isBox(const Window& window, const Shape& shape) {
  const Window whole = Window::whole(shape);
  return window.axes == whole.axes && window.steps == whole.steps;
}

// An empty window may be anywhere, unless it is a box, which `bordersOf` surrounds.
void checkInBounds(Symbols& symbols, const Node& node, const Window& window, const Shape& shape) {
  checkSizes(symbols, window.sizes);
  Shape lowest = window.offsets;
  Shape highest = window.offsets;
  for (size_t index = 0; index < window.axes.size(); ++index) {
    const int64_t axis = window.axes[index];
    const int64_t step = window.steps[index];
    checkNode(node, axis >= 0 && axis < std::ssize(shape) && step != 0);
    Dim& end = (step < 0 ? lowest : highest)[axis];
    end = end + (window.sizes[index] - 1) * step;
  }
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    checkNode(node,
              (symbols.atMost(0, lowest[axis]) && symbols.atMost(highest[axis] + 1, shape[axis])) ||
                  (!isBox(window, shape) && symbols.equal(elementCount(window.sizes), 0)));
  }
}

IndexMap mapOf(const Window& window) {
  IndexMap map;
  for (const Dim& offset : window.offsets) map.push_back({offset, Shape(window.axes.size())});
  for (size_t index = 0; index < window.axes.size(); ++index) {
    map[window.axes[index]].steps[index] = window.steps[index];
  }
  return map;
}

Window batched(const Window& window, const Value& batch) {
  return {joined({0}, window.offsets), batchedShape(batch, window.sizes),
          behindBatch(window.axes, true), joined({1}, window.steps)};
}

// A window is stored as its offsets and sizes in dims, and its axes and steps in integers.
void store(const Window& window, Attributes& attributes) {
  for (const Dim& dim : joined(window.offsets, window.sizes)) attributes.dims.push_back(dim);
  for (const int64_t integer : joined(window.axes, window.steps))
    attributes.integers.push_back(integer);
}

struct WindowReader {
  Window read(size_t rank, size_t viewRank) {
    const Axes& axes = node->attributes.integers;
    const Shape& dims = node->attributes.dims;
    const size_t sizes = nextDim + rank;
    const auto first = axes.begin() + static_cast<ptrdiff_t>(nextInteger);
    const auto count = static_cast<ptrdiff_t>(viewRank);
    nextDim = sizes + viewRank;
    nextInteger += 2 * viewRank;
    checkNode(*node, nextDim <= dims.size() && nextInteger <= axes.size());
    return {part(dims, sizes - rank, sizes), part(dims, sizes, nextDim), Axes(first, first + count),
            Axes(first + count, first + (2 * count))};
  }

  const Node* node;
  size_t nextInteger = 0;
  size_t nextDim = 0;
};

Window windowOfSlice(const Node& node, size_t rank) {
  return WindowReader{&node}.read(rank, node.attributes.integers.size() / 2);
}

const Primitive slicePrimitive{
    .name = "slice",
    .kind = PrimitiveClass::View,
    .infer =
        [](Graph& graph, const Node& node) {
          const TensorType& type = firstOperand(graph, node, 1);
          const Window window = windowOfSlice(node, type.rank());
          checkInBounds(graph.symbols(), node, window, type.shape);
          return TensorType{type.dtype, window.sizes};
        },
    .pullback =
        [](const Value& y, const Value& cotangent, size_t) {
          const Value x = y.operand(0);
          const Window window = windowOfSlice(y.node(), x.rank());
          return embed(fullLike(x, 0), cotangent, window, !areDistinctAxes(window.axes, x.rank()));
        },
    .batch =
        [](const Node& node, std::span<const Value> operands) {
          const Value& x = operands[0];
          return slice(x, batched(windowOfSlice(node, x.rank() - 1), x));
        },
    .view = [](const Graph& graph, const Node& node) -> std::optional<IndexMap> {
      return mapOf(windowOfSlice(node, graph[node.operands[0]].type.rank()));
    },
};

bool accumulates(const Node& node) { return node.attributes.integers[0] != 0; }

// The window of each operand after the first.
std::vector<Window> windowsOfEmbed(const Graph& graph, const Node& node) {
  WindowReader reader{&node, 1};
  const int rank = graph[node.operands[0]].type.rank();
  std::vector<Window> windows;
  for (const NodeId patch : std::span(node.operands).subspan(1)) {
    windows.push_back(reader.read(rank, graph[patch].type.rank()));
  }
  return windows;
}

TensorType inferEmbed(Graph& graph, const Node& node) {
  checkNode(node, !node.attributes.integers.empty() && node.operands.size() >= 2);
  const TensorType& type = firstOperand(graph, node, accumulates(node) ? node.operands.size() : 2);
  if (accumulates(node)) checkDType(type.dtype, bools | numbers);
  const NodeId* operand = node.operands.data();
  for (const Window& window : windowsOfEmbed(graph, node)) {
    const TensorType& patch = graph[*++operand].type;
    checkInBounds(graph.symbols(), node, window, type.shape);
    checkNode(node, patch.dtype == type.dtype && graph.symbols().equal(patch.shape, window.sizes) &&
                        (accumulates(node) || areDistinctAxes(window.axes, type.rank())));
  }
  return type;
}

Value pullEmbed(const Value& y, const Value& cotangent, size_t operand) {
  const Node& node = y.node();
  if (operand == 0 && accumulates(node)) return cotangent;
  WindowReader reader{&node, 1};
  for (size_t skipped = 1; skipped < operand; ++skipped) {
    const size_t rank = y.operand(skipped).rank();
    reader.nextInteger += 2 * rank;
    reader.nextDim += y.rank() + rank;
  }
  const Value patch = y.operand(std::max<size_t>(operand, 1));
  const Window window = reader.read(y.rank(), patch.rank());
  return operand == 0 ? embed(cotangent, fullLike(patch, 0), window, false)
                      : slice(cotangent, window);
}

// The boxes around a window, if writing only them is worth the further kernels; else nothing.
std::vector<Write> bordersOf(const Window& window, const Shape& shape) {
  constexpr int64_t leastCount = 1 << 16;
  constexpr int64_t leastRowLength = 32;
  constexpr size_t mostBoxes = 4;
  const auto isBelow = [](const Dim& size, int64_t least) {
    return size.isConstant() && size.constant() < least;
  };
  if (!isBox(window, shape) || isBelow(elementCount(window.sizes), leastCount) ||
      (window.sizes.back() != shape.back() && isBelow(window.sizes.back(), leastRowLength))) {
    return {};
  }
  std::vector<Write> borders;
  Write rest{.map = identityMap(static_cast<int>(shape.size())), .box = shape};
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    const auto select = [&](const Dim& start, const Dim& size) {
      rest.map[axis].offset = start;
      rest.box[axis] = size;
      return size != 0;
    };
    const Dim end = window.offsets[axis] + window.sizes[axis];
    if (select(0, window.offsets[axis])) borders.push_back(rest);
    if (select(end, shape[axis] - end)) borders.push_back(rest);
    select(window.offsets[axis], window.sizes[axis]);
  }
  if (borders.size() > mostBoxes) borders.clear();
  return borders;
}

std::vector<Write> writesOfEmbed(const Graph& graph, const Node& node) {
  const std::vector<Window> windows = windowsOfEmbed(graph, node);
  const Node& base = graph[node.operands[0]];
  const bool isPadding = !accumulates(node) && base.primitive->kind == PrimitiveClass::View &&
                         graph[base.operands[0]].type.rank() == 0;
  std::vector<Write> writes;
  if (isPadding) writes = bordersOf(windows[0], node.type.shape);
  const bool overlays = writes.empty();
  if (overlays) writes.push_back({0, identityMap(node.type.rank())});
  int operand = 0;
  for (const Window& window : windows) {
    writes.push_back({.operand = ++operand,
                      .map = mapOf(window),
                      .accumulates = accumulates(node),
                      .overlays = overlays});
  }
  return writes;
}

// Operands: a base, and patches. integers: whether they are added to it, then each one's window.
// If they are not, there is one, and it does not overlap itself.
const Primitive embedPrimitive{
    .name = "embed",
    .kind = PrimitiveClass::Assemble,
    .infer = inferEmbed,
    .pullback = pullEmbed,
    .batch =
        [](const Node& node, std::span<const Value> operands) {
          WindowReader reader{&node, 1};
          Attributes attributes{{node.attributes.integers[0]}};
          for (const Value& patch : operands.subspan(1)) {
            store(batched(reader.read(node.type.rank(), patch.rank() - 1), patch), attributes);
          }
          return make(*node.primitive, operands, attributes);
        },
    .writes = writesOfEmbed,
};

bool isPatchOnZeros(const Value& x) {
  if (x.node().primitive != &embedPrimitive || !isUniform(x.operand(0))) return false;
  const Value fill = refill(x.operand(0), {});
  return constantOf(real(fill)) == 0 && constantOf(imag(fill)) == 0;
}

constexpr const Primitive* primitives[] = {&slicePrimitive, &embedPrimitive};

}  // namespace

constinit const Family sliceFamily{{}, primitives};

Window Window::whole(const Shape& shape) {
  return {Shape(shape.size()), shape, axisRange(0, std::ssize(shape)), Axes(shape.size(), 1)};
}

Value slice(const Value& x, const Window& window) {
  if (isUniform(x)) return refill(x, window.sizes);
  Attributes attributes;
  Attributes everything;
  store(window, attributes);
  store(Window::whole(x.shape()), everything);
  return attributes == everything ? x : make(slicePrimitive, x, attributes);
}

Value embed(const Value& base, const Value& patch, const Window& window, bool accumulates) {
  Attributes attributes{{accumulates ? 1 : 0}};
  store(window, attributes);
  const Value operands[] = {base, patch};
  return make(embedPrimitive, operands, attributes);
}

Value addAll(std::span<const Value> terms) {
  if (terms.size() == 1) return terms[0];
  const DType dtype = terms[0].dtype();
  Values operands(1);
  Attributes attributes{{1}};
  for (const Value& term : terms) {
    if (!isPatchOnZeros(term) || isStorageOnly(dtype)) {
      const Value wide = isStorageOnly(dtype) ? astype(term, DType::Float32) : term;
      operands[0] = operands[0] ? operands[0] + wide : wide;
      continue;
    }
    size_t patch = 0;
    for (const Window& window : windowsOfEmbed(*term.graph, term.node())) {
      operands.push_back(term.operand(++patch));
      store(window, attributes);
    }
  }
  if (!operands[0]) operands[0] = fullLike(terms[0], 0);
  return operands.size() == 1 ? astype(operands[0], dtype)
                              : make(embedPrimitive, operands, attributes);
}

}  // namespace treejit::ops
