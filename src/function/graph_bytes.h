// A graph as bytes, which are equal for graphs that were built alike. They hold its inputs and
// whatever its outputs depend on, with primitives by name. A file that holds them adds a version.
//
// Every number is a zigzag LEB128, and every list or text starts with its length.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "graph/graph.h"

namespace treejit {

class ByteEncoder {
 public:
  void number(int64_t value);
  void text(std::string_view given);
  void size(const Dim& dim);
  void type(const TensorType& given) { shape(given.dtype, given.shape); }
  void graph(const Graph& source);

  template <class Items, class Write>
  void list(const Items& items, Write write) {
    number(std::ssize(items));
    for (const auto& item : items) write(item);
  }

  std::string bytes;

 private:
  void shape(DType dtype, const Shape& dims);
  void node(const Node& given, const std::vector<NodeId>& positions);
};

// Throws a Format error for broken bytes. Shape rules check every node, and may add guards.
class ByteDecoder {
 public:
  explicit ByteDecoder(std::string_view bytes) : rest(bytes) {}

  int64_t number();
  size_t below(size_t end);
  // Of a list, each item of which takes a byte at least.
  size_t length() { return below(rest.size()); }
  std::string_view text();
  Dim size(int depth = 0);
  TensorType type();
  Graph graph(const std::shared_ptr<Symbols>& symbols, int depth = 0);

  // What is still to be read.
  std::string_view rest;
  // What each symbol in the bytes stands for.
  std::vector<Dim> sizes;
  // Whether graphs may call a host, and have the local symbols that go with its iterators.
  bool allowsHost = false;

 private:
  Dim factor(int depth);
  Attributes attributes(const std::shared_ptr<Symbols>& symbols, int depth);
};

// Throws the decoder's error unless `intact`.
void requireIntactFunction(bool intact);

std::string encodeGraph(const Graph& graph);
// For bytes of this process. `symbols` has those that the graph uses.
Graph decodeGraph(std::string_view bytes, const std::shared_ptr<Symbols>& symbols);

}  // namespace treejit
