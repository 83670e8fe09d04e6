#include "function/saved.h"

#include <utility>

#include "base/error.h"
#include "function/graph_bytes.h"
#include "nest/path.h"
#include "nest/serialize.h"
#include "transform/region.h"

namespace treejit {
namespace {

// A static leaf has a text, and a tensor none.
void writeTree(ByteEncoder& out, const Signature& tree, std::string_view root) {
  out.text(encodeStructure(tree.structure));
  int32_t position = 0;
  for (const Leaf& leaf : tree.leaves) {
    if (leaf.kind != Leaf::Kind::Static && !leaf.text.empty()) {
      failAt(ErrorKind::Value, leafPath(tree.structure, position, root), leaf.describe(),
             " cannot be saved. Pass each Variable once.");
    }
    out.text(leaf.text);
    ++position;
  }
}

void readTree(ByteDecoder& in, Signature& tree) {
  tree.structure = decodeStructure(in.text());
  tree.leaves.resize(static_cast<size_t>(tree.structure.leafCount()));
  for (Leaf& leaf : tree.leaves) {
    leaf.text = in.text();
    if (leaf.text.empty()) leaf.kind = Leaf::Kind::Tensor;
  }
}

void requireGuard(const SavedFunction& saved, Symbols& symbols, ByteDecoder& in) {
  const auto relation = static_cast<Guard::Relation>(in.below(3));
  const Dim left = in.size();
  const Dim right = in.size();
  const std::string cause(in.text());
  symbols.setCause(cause);
  if (relation == Guard::Relation::AtMost
          ? symbols.atMost(left, right)
          : symbols.equal(left, right) == (relation == Guard::Relation::Equal)) {
    return;
  }
  const auto known = [&](const Dim& size) {
    const std::optional<int64_t> example = symbols.example(size);
    return example ? Dim(*example) : size;
  };
  failAt(ErrorKind::Shape, "args", saved.name, " was saved for other sizes: these would need ",
         Guard{relation, known(left), known(right)}.text(symbols.names()), " (", cause,
         "). Save it from an example of such sizes.");
}

}  // namespace

size_t byteCountOf(const TensorType& type) {
  return static_cast<size_t>(checkedByteCount(type.dtype, elementCount(type.shape).constant()));
}

std::string encodeRecord(std::string_view name, const Trace& trace, std::span<const int64_t> writes,
                         std::string_view hostTrees) {
  const Graph& graph = trace.code->traced;
  ByteEncoder out;
  out.text(name);
  writeTree(out, trace.signature, "args");
  writeTree(out, trace.code->results, "result");
  int symbol = 0;
  out.list(trace.symbolNames, [&](const std::string& given) {
    // Names that the trace made up are left out.
    out.text(given == cat("n", symbol++) ? std::string_view() : given);
  });
  const auto writeTypes = [&](const std::vector<NodeId>& nodes) {
    out.list(nodes, [&](NodeId node) { out.type(graph[node].type); });
  };
  writeTypes(graph.inputs());
  writeTypes(graph.outputs);
  for (const AxisPlace place : trace.signature.axes()) {
    out.number(trace.signature.at(place).size.value_or(-1).constant());
  }
  out.list(writes, [&](int64_t input) { out.number(input); });
  out.text(hostTrees);
  out.list(trace.guards, [&](const Guard& guard) {
    out.number(static_cast<int64_t>(guard.relation));
    out.size(guard.left);
    out.size(guard.right);
    // Where a size was read is a path on the saver's machine.
    out.text(std::string_view(guard.cause).substr(0, guard.cause.find(" at ")));
  });
  out.graph(graph);
  return std::move(out.bytes);
}

SavedFunction decodeRecord(std::string_view record, size_t captureBytes) {
  ByteDecoder in(record);
  SavedFunction saved{.name = in.text()};
  readTree(in, saved.arguments);
  readTree(in, saved.results);
  requireIntactFunction(saved.arguments.structure.kind(0) == NodeKind::Array);
  saved.symbols.resize(in.length());
  for (AxisSpec& axis : saved.symbols) {
    axis.name = in.text();
    in.sizes.push_back(Dim::symbol(static_cast<int>(in.sizes.size())));
  }
  for (auto* types : {&saved.inputs, &saved.outputs}) {
    for (size_t left = in.length(); left > 0; --left) types->push_back(in.type());
  }

  saved.examples = saved.arguments;
  Leaf* example = saved.examples.leaves.data();
  for (Leaf& leaf : saved.arguments.leaves) {
    if (leaf.isInput()) {
      requireIntactFunction(saved.argumentCount < saved.inputs.size());
      example->spec = leaf.spec = Spec::of(saved.inputs[saved.argumentCount++]);
      requireIntactFunction(leaf.spec.shape->size() <= maxRank);
      AxisSpec* traced = example->spec.shape->data();
      for (AxisSpec& axis : *leaf.spec.shape) {
        if (const std::optional<int> symbol = axis.size->asSymbol()) {
          axis = saved.symbols[*symbol];
        } else {
          requireIntactFunction(axis.size->isConstant() && axis.size->constant() >= 0);
        }
        const int64_t size = in.number();
        *traced++ = size < 0 ? axis : AxisSpec{size};
      }
    }
    ++example;
  }
  for (const TensorType& type : std::span(saved.inputs).subspan(saved.argumentCount)) {
    requireIntactFunction(type.rank() <= maxRank);
    for (const Dim& size : type.shape) {
      requireIntactFunction(size.isConstant() && size.constant() >= 0);
    }
    requireIntactFunction(byteCountOf(type) <= captureBytes);
    captureBytes -= byteCountOf(type);
  }
  requireIntactFunction(captureBytes == 0);
  for (size_t left = in.length(); left > 0; --left) {
    const size_t input = in.below(saved.inputs.size());
    requireIntactFunction(input >= saved.argumentCount);
    saved.writes.push_back(static_cast<int64_t>(input));
  }
  saved.hostTrees = in.text();
  saved.code = in.rest;
  return saved;
}

std::vector<Value> inlineSaved(const SavedFunction& saved, Graph& graph,
                               std::span<const Value> inputs) {
  ByteDecoder in(saved.code);
  in.sizes.resize(saved.symbols.size());
  requireIntactFunction(inputs.size() == saved.inputs.size());
  for (size_t input = 0; input < inputs.size(); ++input) {
    const Shape& shape = saved.inputs[input].shape;
    requireIntactFunction(shape.size() == inputs[input].shape().size());
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      if (const auto symbol = shape[axis].asSymbol())
        in.sizes[*symbol] = inputs[input].shape()[axis];
    }
  }
  Symbols& symbols = graph.symbols();
  for (size_t left = in.length(); left > 0; --left) requireGuard(saved, symbols, in);
  symbols.setCause(std::string(saved.name));
  const Graph stored = in.graph(graph.sharedSymbols());

  const auto requireType = [&](NodeId node, const Value& input) {
    const TensorType& type = stored[node].type;
    requireIntactFunction(type.dtype == input.dtype() && symbols.equal(type.shape, input.shape()));
  };
  size_t output = 0;
  for (const Leaf& leaf : saved.results.leaves) output += leaf.isInput() ? 1 : 0;
  requireIntactFunction(in.rest.empty() && stored.inputs().size() == inputs.size() &&
                        stored.outputs.size() == output + saved.writes.size());
  for (size_t input = 0; input < inputs.size(); ++input) {
    requireType(stored.inputs()[input], inputs[input]);
  }
  for (const int64_t input : saved.writes) {
    requireType(stored.outputs[output++], inputs[static_cast<size_t>(input)]);
  }
  return inlineRegion(graph, stored, inputs);
}

}  // namespace treejit
