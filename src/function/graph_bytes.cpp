#include "function/graph_bytes.h"

#include <utility>

#include "base/error.h"
#include "base/leb128.h"
#include "graph/primitive.h"
#include "ops/table.h"

namespace treejit {
namespace {

// Of regions within regions, and of quotients within sizes.
constexpr int mostNesting = 64;
// Of the factors in a product of sizes, and the terms in a sum. Multiplying out takes their square.
constexpr size_t mostParts = 256;

}  // namespace

void ByteEncoder::number(int64_t value) {
  appendLeb128(bytes, (static_cast<uint64_t>(value) << 1U) ^ static_cast<uint64_t>(value >> 63));
}

void ByteEncoder::text(std::string_view given) {
  number(std::ssize(given));
  bytes += given;
}

void ByteEncoder::size(const Dim& dim) {
  number(dim.constant());
  list(dim.terms(), [&](const Dim::Term& term) {
    number(term.coefficient);
    list(term.factors, [&](const Dim::Factor& factor) {
      number(factor.symbol);
      if (factor.symbol >= 0) return;
      size(factor.numerator);
      number(factor.divisor);
    });
  });
}

void ByteEncoder::shape(DType dtype, const Shape& dims) {
  number(static_cast<int64_t>(dtype));
  list(dims, [&](const Dim& dim) { size(dim); });
}

void ByteEncoder::node(const Node& given, const std::vector<NodeId>& positions) {
  const Attributes& attributes = given.attributes;
  text(given.primitive->name);
  list(given.operands, [&](NodeId operand) { number(positions[operand]); });
  list(attributes.integers, [&](int64_t integer) { number(integer); });
  shape(attributes.dtype, attributes.dims);
  list(attributes.regions, [&](const auto& region) { graph(*region); });
  list(attributes.results, [&](const TensorType& result) { type(result); });
}

void ByteEncoder::graph(const Graph& source) {
  const std::vector<uint8_t> live = liveNodes(source);
  number(static_cast<int64_t>(source.defaultFloat));
  std::vector<NodeId> positions(source.size(), -1);
  NodeId count = 0;
  list(source.inputs(), [&](NodeId input) {
    type(source[input].type);
    positions[input] = count++;
  });
  for (NodeId id = 0; id < source.size(); ++id) {
    if (live[id] == 0 || positions[id] >= 0) continue;
    node(source[id], positions);
    positions[id] = count++;
  }
  text({});
  list(source.outputs, [&](NodeId output) { number(positions[output]); });
}

void requireIntactFunction(bool intact) {
  if (!intact) fail(ErrorKind::Format, "the saved function is damaged. Copy or save it again.");
}

int64_t ByteDecoder::number() {
  const std::optional<uint64_t> taken = takeLeb128(rest);
  requireIntactFunction(taken.has_value());
  const uint64_t bits = taken.value_or(0);
  return static_cast<int64_t>((bits >> 1U) ^ (0 - (bits & 1U)));
}

size_t ByteDecoder::below(size_t end) {
  const int64_t value = number();
  requireIntactFunction(value >= 0 && std::cmp_less(value, end));
  return static_cast<size_t>(value);
}

std::string_view ByteDecoder::text() {
  const size_t count = length();
  requireIntactFunction(count <= rest.size());
  const std::string_view found = rest.substr(0, count);
  rest.remove_prefix(count);
  return found;
}

Dim ByteDecoder::factor(int depth) {
  const int64_t symbol = number();
  requireIntactFunction(symbol < std::ssize(sizes) && depth < mostNesting);
  if (symbol >= 0) return sizes[static_cast<size_t>(symbol)];
  const Dim numerator = size(depth + 1);
  const int64_t divisor = number();
  requireIntactFunction(divisor > 0);
  return floorDivide(numerator, divisor);
}

Dim ByteDecoder::size(int depth) {
  Dim sum = number();
  for (size_t terms = length(); terms > 0; --terms) {
    Dim product = number();
    for (size_t factors = below(mostParts); factors > 0; --factors) {
      product = product * factor(depth);
      requireIntactFunction(product.terms().size() <= mostParts);
    }
    sum = sum + product;
  }
  return sum;
}

TensorType ByteDecoder::type() {
  TensorType decoded{.dtype = static_cast<DType>(below(dtypeCount))};
  for (size_t left = length(); left > 0; --left) decoded.shape.push_back(size());
  return decoded;
}

Attributes ByteDecoder::attributes(const std::shared_ptr<Symbols>& symbols, int depth) {
  Attributes decoded;
  for (size_t left = length(); left > 0; --left) decoded.integers.push_back(number());
  TensorType both = type();
  decoded.dtype = both.dtype;
  decoded.dims = std::move(both.shape);
  for (size_t left = length(); left > 0; --left) {
    decoded.regions.push_back(std::make_shared<const Graph>(graph(symbols, depth + 1)));
  }
  for (size_t left = length(); left > 0; --left) decoded.results.push_back(type());
  return decoded;
}

Graph ByteDecoder::graph(const std::shared_ptr<Symbols>& symbols, int depth) {
  requireIntactFunction(depth < mostNesting);
  Graph decoded(symbols);
  decoded.defaultFloat = static_cast<DType>(below(dtypeCount));
  std::vector<NodeId> nodes;
  // A call is no tensor: only its results are.
  const auto readNodes = [&](bool areCalls) {
    std::vector<NodeId> found(length());
    for (NodeId& id : found) {
      id = nodes[below(nodes.size())];
      requireIntactFunction(isCall(decoded[id].primitive->kind) == areCalls);
    }
    return found;
  };
  for (size_t left = length(); left > 0; --left) nodes.push_back(decoded.addInput(type()).id);
  for (std::string_view name = text(); !name.empty(); name = text()) {
    const Primitive* primitive = findPrimitive(name);
    requireIntactFunction(primitive != nullptr && primitive != &inputPrimitive);
    const PrimitiveClass kind = primitive->kind;
    std::vector<NodeId> operands = readNodes(kind == PrimitiveClass::Result);
    Attributes given = attributes(symbols, depth);
    const bool hasLocals = kind == PrimitiveClass::While && !given.integers.empty();
    requireIntactFunction((allowsHost || (kind != PrimitiveClass::Host && !hasLocals)) &&
                          (isCall(kind) || given.regions.empty()));
    nodes.push_back(decoded.add(*primitive, std::move(operands), std::move(given)).id);
  }
  decoded.outputs = readNodes(false);
  return decoded;
}

std::string encodeGraph(const Graph& graph) {
  ByteEncoder encoder;
  encoder.graph(graph);
  return std::move(encoder.bytes);
}

Graph decodeGraph(std::string_view bytes, const std::shared_ptr<Symbols>& symbols) {
  ByteDecoder decoder(bytes);
  decoder.allowsHost = true;
  for (int symbol = 0; symbol < std::ssize(symbols->names()); ++symbol) {
    decoder.sizes.push_back(Dim::symbol(symbol));
  }
  return decoder.graph(symbols);
}

}  // namespace treejit
