// The tensor-level IR: an append-only vector of interned nodes, each after its operands.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/hash_index.h"
#include "spec/symbols.h"

namespace treejit {

class Graph;
struct Primitive;

using NodeId = int32_t;

constexpr int maxGraphNodes = 1'000'000;

// Refuses a trace with this count of something, if that is too many.
void checkGraphSize(int64_t count, int most = maxGraphNodes, const char* what = "operations");

// Each primitive documents the fields that it uses.
struct Attributes {
  std::vector<int64_t> integers;
  std::vector<Dim> dims;
  DType dtype = DType::Bool;
  // For calls: the graphs that they run, which share this one's symbols, and what they give.
  std::vector<std::shared_ptr<const Graph>> regions;
  std::vector<TensorType> results;

  bool operator==(const Attributes&) const = default;
};

struct Node {
  const Primitive* primitive = nullptr;
  std::vector<NodeId> operands;
  Attributes attributes;
  TensorType type;
};

// A host number has no dtype of its own: it takes that of the tensor that it meets.
enum class Weakness : uint8_t { None, Integer, Float };

// A handle to a node, for building graphs with ordinary expressions.
struct Value {
  Graph* graph = nullptr;
  NodeId id = -1;
  Weakness weakness = Weakness::None;

  explicit operator bool() const { return graph != nullptr; }
  [[nodiscard]] const Node& node() const;
  [[nodiscard]] const TensorType& type() const;
  [[nodiscard]] DType dtype() const;
  [[nodiscard]] const Shape& shape() const;
  [[nodiscard]] int rank() const;
  [[nodiscard]] Value operand(size_t index) const;
  [[nodiscard]] Symbols& symbols() const;
};

class Graph {
 public:
  // A graph made from another shares its symbols.
  explicit Graph(std::shared_ptr<Symbols> symbols = std::make_shared<Symbols>())
      : symbols_(std::move(symbols)) {}

  Value addInput(TensorType type);
  // Applies the primitive's shape rule, and gives an equal node if there is one.
  Value add(const Primitive& primitive, std::vector<NodeId> operands, Attributes attributes = {});

  // References stay valid while the graph grows.
  const Node& operator[](NodeId id) const { return *nodes_[static_cast<size_t>(id)]; }
  [[nodiscard]] NodeId size() const { return static_cast<NodeId>(nodes_.size()); }
  [[nodiscard]] const std::vector<NodeId>& inputs() const { return inputs_; }
  [[nodiscard]] Symbols& symbols() const { return *symbols_; }
  [[nodiscard]] const std::shared_ptr<Symbols>& sharedSymbols() const { return symbols_; }

  std::vector<NodeId> outputs;
  // What a fractional number becomes when it meets no float tensor.
  DType defaultFloat = DType::Float32;

 private:
  std::shared_ptr<Symbols> symbols_;
  std::vector<std::unique_ptr<const Node>> nodes_;
  std::vector<NodeId> inputs_;
  HashIndex nodesByHash_;
};

// For each node, whether an output depends on it.
std::vector<uint8_t> liveNodes(const Graph& graph);
// A constant's value or a node's attributes, after a space; or nothing.
std::string attributeText(const Node& node, std::span<const std::string> names);
std::string print(const Graph& graph);

}  // namespace treejit
