// Saved functions, as docs/saved-functions.md lays them out.
//
// A host runs one by tracing a function that only calls `inlineSaved`. So the shape rules check
// every node at the caller's own sizes, and no stored plan or offset is ever trusted.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "function/function.h"

namespace treejit {

// It borrows from its record.
struct SavedFunction {
  std::string_view name;
  // Tensors and static leaves. A named size is equal wherever it appears.
  Signature arguments;
  // The same at the sizes that were traced, but for those that a spec left open.
  Signature examples;
  // Without specs.
  Signature results;
  // The graph's inputs: the tensors among the arguments, and then the captures. A size is a
  // constant or a lone symbol.
  std::vector<TensorType> inputs;
  size_t argumentCount = 0;
  // As the saver describes them; only tracing proves them.
  std::vector<TensorType> outputs;
  // For each output of the graph after the results, the input that gets it: a captured Variable.
  std::vector<int64_t> writes;
  // What JavaScript needs to rebuild its containers and classes.
  std::string_view hostTrees;
  // For each symbol, an open size with the name that the user gave it, if any.
  std::vector<AxisSpec> symbols;
  // The guards and the graph.
  std::string_view code;
};

// A record describes all but the elements of the captures. The trace calls no host.
std::string encodeRecord(std::string_view name, const Trace& trace, std::span<const int64_t> writes,
                         std::string_view hostTrees);
// `captureBytes` is how many bytes of elements go with it.
SavedFunction decodeRecord(std::string_view record, size_t captureBytes);

// The bytes of a capture, whose shape is constant.
size_t byteCountOf(const TensorType& type);

// Adds the function to an open graph, and gives its outputs. Throws a Shape error if the sizes fail
// one of its guards, and a Format error if it is damaged.
std::vector<Value> inlineSaved(const SavedFunction& saved, Graph& graph,
                               std::span<const Value> inputs);

struct SavedParts {
  std::string_view record;
  // The elements of each capture in turn.
  std::string_view captures;
};

std::string packSavedFile(SavedParts parts);
// Checks the version, the length and the checksum.
SavedParts unpackSavedFile(std::string_view file);

}  // namespace treejit
