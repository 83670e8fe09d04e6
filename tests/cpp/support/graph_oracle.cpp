#include "support/graph_oracle.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <stdexcept>
#include <string>

#include "graph/primitive.h"

namespace treejit::testing {
namespace {

using Index = std::vector<int64_t>;

void forEachIndex(const Index& shape, const std::function<void(const Index&)>& visit) {
  int64_t count = 1;
  for (const int64_t size : shape) count *= size;
  for (Index index(shape.size()); count > 0; --count) {
    visit(index);
    for (size_t axis = shape.size(); axis-- > 0;) {
      if (++index[axis] < shape[axis]) break;
      index[axis] = 0;
    }
  }
}

struct Array {
  Index shape;
  Elements elements;

  double& at(const Index& index) {
    int64_t flat = 0;
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      if (index[axis] < 0 || index[axis] >= shape[axis]) throw std::out_of_range("oracle index");
      flat = (flat * shape[axis]) + index[axis];
    }
    return elements.at(flat);
  }
};

double applyElementwise(std::string_view name, DType dtype, const Elements& x) {
  if (name == "add") return x[0] + x[1];
  if (name == "sub") return x[0] - x[1];
  if (name == "mul") return x[0] * x[1];
  if (name == "div") return x[0] / x[1];
  if (name == "neg") return -x[0];
  if (name == "abs") return std::abs(x[0]);
  if (name == "maximum") return std::max(x[0], x[1]);
  if (name == "minimum") return std::min(x[0], x[1]);
  if (name == "tanh") return std::tanh(x[0]);
  if (name == "exp") return std::exp(x[0]);
  if (name == "less") return x[0] < x[1] ? 1 : 0;
  if (name == "lessEqual") return x[0] <= x[1] ? 1 : 0;
  if (name == "equal") return x[0] == x[1] ? 1 : 0;
  if (name == "and") return x[0] * x[1];
  if (name == "where") return x[0] != 0 ? x[1] : x[2];
  if (name == "convert" || name == "bitcast") return isFloat(dtype) ? x[0] : std::trunc(x[0]);
  throw std::invalid_argument("the oracle lacks " + std::string(name));
}

class Evaluator {
 public:
  Evaluator(const Graph& graph, std::span<const Elements> inputs, std::span<const int64_t> symbols)
      : graph_(graph), inputs_(inputs), symbols_(symbols), arrays_(graph.size()) {}

  std::vector<Elements> run() {
    const std::vector<uint8_t> live = liveNodes(graph_);
    for (NodeId id = 0; id < graph_.size(); ++id) {
      if (live[id] == 0) continue;
      for (const Dim& size : graph_[id].type.shape)
        arrays_[id].shape.push_back(size.evaluate(symbols_));
      arrays_[id].elements.resize(elementCount(graph_[id].type.shape).evaluate(symbols_));
      fill(graph_[id], arrays_[id]);
    }
    std::vector<Elements> results;
    for (const NodeId output : graph_.outputs) results.push_back(arrays_[output].elements);
    return results;
  }

 private:
  [[nodiscard]] Index mapped(const IndexMap& map, const Index& index) const {
    Index result;
    for (const AffineIndex& affine : map) {
      result.push_back(affine.offset.evaluate(symbols_));
      for (size_t axis = 0; axis < index.size(); ++axis) {
        result.back() += affine.steps[axis].evaluate(symbols_) * index[axis];
      }
    }
    return result;
  }

  static int64_t clamped(double index, int64_t size) {
    return std::clamp<int64_t>(static_cast<int64_t>(index), 0, size - 1);
  }

  void fill(const Node& node, Array& out) {
    const std::vector<int64_t>& integers = node.attributes.integers;
    const auto operand = [&](size_t slot) -> Array& { return arrays_[node.operands[slot]]; };
    const auto generate = [&](const std::function<double(const Index&)>& element) {
      forEachIndex(out.shape, [&](const Index& index) { out.at(index) = element(index); });
    };
    switch (node.primitive->kind) {
      case PrimitiveClass::Input: out.elements = inputs_[integers[0]]; break;
      case PrimitiveClass::Constant:
        out.elements = {kernel::numberOf(node.type.dtype, integers[0])};
        break;
      case PrimitiveClass::Size:
        out.elements = {static_cast<double>(node.attributes.dims[0].evaluate(symbols_))};
        break;
      case PrimitiveClass::Iota:
        return generate([](const Index& index) { return static_cast<double>(index[0]); });
      case PrimitiveClass::Elementwise:
        return generate([&](const Index& index) {
          Elements values;
          for (const NodeId id : node.operands) values.push_back(arrays_[id].at(index));
          return applyElementwise(node.primitive->name, node.type.dtype, values);
        });
      case PrimitiveClass::View:
        if (const std::optional<IndexMap> view = node.primitive->view(graph_, node)) {
          return generate([&](const Index& index) { return operand(0).at(mapped(*view, index)); });
        }
        out.elements = operand(0).elements;
        break;
      case PrimitiveClass::Gather:
        return generate([&](const Index& index) {
          Index source;
          for (const int64_t axis : integers) {
            source.push_back(axis >= 0
                                 ? index[axis]
                                 : clamped(operand(1).at(index), operand(0).shape[source.size()]));
          }
          return operand(0).at(source);
        });
      case PrimitiveClass::Reduce: return reduce(node, out);
      case PrimitiveClass::Contract: return contract(node, out);
      case PrimitiveClass::Assemble: return assemble(node, out);
      default: throw std::invalid_argument("the oracle lacks " + std::string(node.primitive->name));
    }
  }

  void reduce(const Node& node, Array& out) {
    const bool isSum = node.primitive->name == "sum";
    std::ranges::fill(out.elements, isSum ? 0 : -INFINITY);
    Array& source = arrays_[node.operands[0]];
    forEachIndex(source.shape, [&](const Index& index) {
      Index kept;
      for (size_t axis = 0; axis < index.size(); ++axis) {
        if (std::ranges::count(node.attributes.integers, axis) == 0) kept.push_back(index[axis]);
      }
      double& total = out.at(kept);
      total = isSum ? total + source.at(index) : std::max(total, source.at(index));
    });
  }

  void contract(const Node& node, Array& out) {
    Array& left = arrays_[node.operands[0]];
    Array& right = arrays_[node.operands[1]];
    const int64_t batch = node.attributes.integers[0];
    const int64_t inner = node.attributes.integers[1];
    const int64_t leftKept = std::ssize(left.shape) - inner;
    forEachIndex(out.shape, [&](const Index& index) {
      forEachIndex(Index(left.shape.begin() + leftKept, left.shape.end()),
                   [&](const Index& shared) {
                     Index first(index.begin(), index.begin() + leftKept);
                     first.insert(first.end(), shared.begin(), shared.end());
                     Index second(index.begin(), index.begin() + batch);
                     second.insert(second.end(), shared.begin(), shared.end());
                     second.insert(second.end(), index.begin() + leftKept, index.end());
                     out.at(index) += left.at(first) * right.at(second);
                   });
    });
  }

  void assemble(const Node& node, Array& out) {
    for (const Write& write : node.primitive->writes(graph_, node)) {
      Array& piece = arrays_[node.operands[write.operand]];
      forEachIndex(piece.shape, [&](const Index& index) {
        Index target = mapped(write.map, index);
        if (write.indices >= 0) {
          target[write.indexedAxis] = clamped(arrays_[node.operands[write.indices]].at(index),
                                              out.shape[write.indexedAxis]);
        }
        out.at(target) = piece.at(index) + (write.accumulates ? out.at(target) : 0);
      });
    }
  }

  const Graph& graph_;
  std::span<const Elements> inputs_;
  std::span<const int64_t> symbols_;
  std::vector<Array> arrays_;
};

}  // namespace

std::vector<Elements> evaluateGraph(const Graph& graph, std::span<const Elements> inputs,
                                    std::span<const int64_t> symbols) {
  return Evaluator(graph, inputs, symbols).run();
}

}  // namespace treejit::testing
