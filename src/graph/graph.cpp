#include "graph/graph.h"

#include "base/error.h"
#include "base/hash.h"
#include "graph/primitive.h"

namespace treejit {
namespace {

size_t hashOf(const Node& node) {
  Hasher hasher;
  hasher.add(std::hash<const Primitive*>()(node.primitive)).add(node.attributes.dtype);
  for (const NodeId operand : node.operands) hasher.add(operand);
  for (const auto& region : node.attributes.regions) hasher.add(region->size());
  for (const int64_t integer : node.attributes.integers) hasher.add(integer);
  for (const Dim& dim : node.attributes.dims) hasher.add(dim.hash());
  return hasher.value();
}

std::string nodeList(std::span<const NodeId> nodes) {
  return join(nodes, ", ", [](NodeId node) { return cat("%", node); });
}

}  // namespace

void checkGraphSize(int64_t count, int most, const char* what) {
  if (count <= most) return;
  fail(ErrorKind::Limit, "a trace may have ", most, " ", what,
       " at most. It repeats a JavaScript loop for every turn: use tj.scan, "
       "tj.whileLoop or tj.vmap, and keep many small values in one tensor.");
}

std::string attributeText(const Node& node, std::span<const std::string> names) {
  const Attributes& attributes = node.attributes;
  if (node.primitive->kind == PrimitiveClass::Constant) {
    const DType type = kernel::valueTypeOf(realPartOf(node.type.dtype));
    return cat(" ", join(attributes.integers, ", ", [&](int64_t bits) {
                 return numberText(kernel::numberOf(type, static_cast<uint64_t>(bits)));
               }));
  }
  std::string out;
  if (!attributes.integers.empty()) {
    out += cat(" {", join(attributes.integers, ", ", [](int64_t each) { return each; }), "}");
  }
  if (!attributes.dims.empty() && attributes.dims != node.type.shape) {
    out += cat(" ", shapeText(attributes.dims, names));
  }
  return out;
}

const Primitive inputPrimitive{
    .name = "input",
    .kind = PrimitiveClass::Input,
    .infer =
        [](Graph&, const Node& node) {
          return TensorType{node.attributes.dtype, node.attributes.dims};
        },
};

// Out of line, as the wasm core would otherwise hold hundreds of copies of each.
const Node& Value::node() const { return (*graph)[id]; }
const TensorType& Value::type() const { return node().type; }
DType Value::dtype() const { return type().dtype; }
const Shape& Value::shape() const { return type().shape; }
int Value::rank() const { return type().rank(); }
Value Value::operand(size_t index) const { return {graph, node().operands[index]}; }
Symbols& Value::symbols() const { return graph->symbols(); }

Value Graph::addInput(TensorType type) {
  const Value input =
      add(inputPrimitive, {}, {{std::ssize(inputs_)}, std::move(type.shape), type.dtype});
  inputs_.push_back(input.id);
  return input;
}

Value Graph::add(const Primitive& primitive, std::vector<NodeId> operands, Attributes attributes) {
  for (Dim& dim : attributes.dims) dim = symbols_->resolve(dim);
  for (TensorType& type : attributes.results) type.shape = symbols_->resolve(type.shape);
  Node node{&primitive, std::move(operands), std::move(attributes), {}};
  const size_t hash = hashOf(node);
  const NodeId equal = nodesByHash_.find(hash, [&](NodeId id) {
    const Node& known = (*this)[id];
    return known.primitive == node.primitive && known.operands == node.operands &&
           known.attributes == node.attributes;
  });
  if (equal != HashIndex::none) return {this, equal};

  node.type = primitive.infer(*this, node);
  for (Dim& dim : node.type.shape) dim = symbols_->shorten(dim);
  if (node.type.rank() > maxRank) {
    fail(ErrorKind::Limit, "this would give a tensor of rank ", node.type.rank(),
         ", and the limit is ", maxRank, ". Merge some axes with reshape.");
  }
  checkGraphSize(size() + 1);
  const NodeId id = size();
  nodes_.push_back(std::make_unique<const Node>(std::move(node)));
  nodesByHash_.add(hash, id);
  return {this, id};
}

std::vector<uint8_t> liveNodes(const Graph& graph) {
  std::vector<uint8_t> live(graph.size());
  for (const NodeId output : graph.outputs) live[output] = 1;
  for (NodeId id = graph.size(); id-- > 0;) {
    if (live[id] == 0) continue;
    for (const NodeId operand : graph[id].operands) live[operand] = 1;
  }
  return live;
}

std::string print(const Graph& graph) {
  const std::vector<uint8_t> live = liveNodes(graph);
  const std::vector<std::string>& names = graph.symbols().names();
  std::string out;
  for (NodeId id = 0; id < graph.size(); ++id) {
    const Node& node = graph[id];
    if (live[id] == 0 && node.primitive != &inputPrimitive) continue;
    out += cat("%", id, ": ", typeText(node.type, names), " = ", node.primitive->name,
               node.operands.empty() ? "" : " ", nodeList(node.operands),
               attributeText(node, names), "\n");
    for (const auto& region : node.attributes.regions) out += indented(print(*region));
  }
  return cat(out, "return ", nodeList(graph.outputs), "\n");
}

}  // namespace treejit
