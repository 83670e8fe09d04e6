#include "function/graph_bytes.h"

#include <utility>

#include "base/error.h"
#include "graph/primitive.h"
#include "ops/table.h"

namespace treejit {
namespace {

// Of regions within regions, and of quotients within sizes.
constexpr int mostNesting = 64;

// Every number is a zigzag LEB128, and every list starts with its length.
class Encoder {
 public:
  std::string bytes;

  void graph(const Graph& source) {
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
    number(0);  // An empty name.
    list(source.outputs, [&](NodeId output) { number(positions[output]); });
  }

 private:
  void number(int64_t value) {
    uint64_t bits = (static_cast<uint64_t>(value) << 1U) ^ static_cast<uint64_t>(value >> 63);
    for (; bits >= 0x80; bits >>= 7U) bytes += static_cast<char>(bits | 0x80U);
    bytes += static_cast<char>(bits);
  }

  template <class Items, class Write>
  void list(const Items& items, Write write) {
    number(std::ssize(items));
    for (const auto& item : items) write(item);
  }

  void size(const Dim& dim) {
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

  void shape(DType dtype, const Shape& dims) {
    number(static_cast<int64_t>(dtype));
    list(dims, [&](const Dim& dim) { size(dim); });
  }

  void type(const TensorType& given) { shape(given.dtype, given.shape); }

  void node(const Node& given, const std::vector<NodeId>& positions) {
    const Attributes& attributes = given.attributes;
    number(std::ssize(given.primitive->name));
    bytes += given.primitive->name;
    list(given.operands, [&](NodeId operand) { number(positions[operand]); });
    list(attributes.integers, [&](int64_t integer) { number(integer); });
    shape(attributes.dtype, attributes.dims);
    list(attributes.regions, [&](const auto& region) { graph(*region); });
    list(attributes.results, [&](const TensorType& result) { type(result); });
  }
};

void requireIntact(bool intact) {
  if (!intact) fail(ErrorKind::Format, "a stored graph is damaged. Save the function again.");
}

class Decoder {
 public:
  Decoder(std::string_view bytes, std::shared_ptr<Symbols> symbols)
      : bytes_(bytes), symbols_(std::move(symbols)) {}

  [[nodiscard]] bool isAtEnd() const { return bytes_.empty(); }

  Graph graph(int depth) {
    requireIntact(depth < mostNesting);
    Graph decoded(symbols_);
    decoded.defaultFloat = dtype();
    std::vector<NodeId> nodes;
    const auto readNodes = [&] {
      std::vector<NodeId> found(length());
      for (NodeId& id : found) id = nodes[below(nodes.size())];
      return found;
    };
    for (size_t left = length(); left > 0; --left) nodes.push_back(decoded.addInput(type()).id);
    while (const size_t nameLength = length()) {
      const Primitive* primitive = findPrimitive(bytes_.substr(0, nameLength));
      requireIntact(primitive != nullptr && primitive != &inputPrimitive);
      bytes_.remove_prefix(nameLength);
      std::vector<NodeId> operands = readNodes();
      nodes.push_back(decoded.add(*primitive, std::move(operands), attributes(depth)).id);
    }
    decoded.outputs = readNodes();
    return decoded;
  }

 private:
  int64_t number() {
    uint64_t bits = 0;
    for (unsigned shift = 0;; shift += 7) {
      requireIntact(!bytes_.empty() && shift < 64);
      const auto byte = static_cast<uint8_t>(bytes_.front());
      bytes_.remove_prefix(1);
      bits |= uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80) return static_cast<int64_t>((bits >> 1U) ^ (0 - (bits & 1U)));
    }
  }

  size_t below(size_t end) {
    const int64_t value = number();
    requireIntact(value >= 0 && std::cmp_less(value, end));
    return static_cast<size_t>(value);
  }

  // Each item takes a byte at least.
  size_t length() { return below(bytes_.size()); }
  DType dtype() { return static_cast<DType>(below(dtypeCount)); }

  Dim factor(int depth) {
    const int64_t symbol = number();
    requireIntact(symbol < std::ssize(symbols_->names()) && depth < mostNesting);
    if (symbol >= 0) return Dim::symbol(static_cast<int>(symbol));
    const Dim numerator = size(depth + 1);
    const int64_t divisor = number();
    requireIntact(divisor > 0);
    return floorDivide(numerator, divisor);
  }

  Dim size(int depth) {
    Dim sum = number();
    for (size_t terms = length(); terms > 0; --terms) {
      Dim product = number();
      for (size_t factors = length(); factors > 0; --factors) product = product * factor(depth);
      sum = sum + product;
    }
    return sum;
  }

  TensorType type() {
    TensorType decoded{.dtype = dtype()};
    for (size_t left = length(); left > 0; --left) decoded.shape.push_back(size(0));
    return decoded;
  }

  Attributes attributes(int depth) {
    Attributes decoded;
    for (size_t left = length(); left > 0; --left) decoded.integers.push_back(number());
    TensorType both = type();
    decoded.dtype = both.dtype;
    decoded.dims = std::move(both.shape);
    for (size_t left = length(); left > 0; --left) {
      decoded.regions.push_back(std::make_shared<const Graph>(graph(depth + 1)));
    }
    for (size_t left = length(); left > 0; --left) decoded.results.push_back(type());
    return decoded;
  }

  std::string_view bytes_;
  std::shared_ptr<Symbols> symbols_;
};

}  // namespace

std::string encodeGraph(const Graph& graph) {
  Encoder encoder;
  encoder.graph(graph);
  return std::move(encoder.bytes);
}

Graph decodeGraph(std::string_view bytes, const std::shared_ptr<Symbols>& symbols) {
  Decoder decoder(bytes, symbols);
  Graph graph = decoder.graph(0);
  requireIntact(decoder.isAtEnd());
  return graph;
}

}  // namespace treejit
