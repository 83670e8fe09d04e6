// An input is a saved function. A checksum would stop nearly every mutation, so the record is also
// read without one, and then compiled and run at small sizes.
#include <algorithm>
#include <cstring>
#include <memory>
#include <random>
#include <vector>

#include "backend/cpu/interpreter.h"
#include "compile/compile.h"
#include "function/saved.h"
#include "fuzz.h"
#include "graph/primitive.h"

namespace {

using namespace treejit;

constexpr int64_t mostElements = 1 << 12;

// Whether it ends soon. No check can tell that of a loop with a test.
bool isQuick(const Graph& graph) {
  for (NodeId id = 0; id < graph.size(); ++id) {
    const Node& node = graph[id];
    const auto isLarge = [](const Dim& size) { return size.constant() > mostElements; };
    if (node.primitive->name == "while" || isLarge(elementCount(node.type.shape)) ||
        std::ranges::any_of(node.attributes.dims, isLarge) ||
        !std::ranges::all_of(node.attributes.regions,
                             [](auto& region) { return isQuick(*region); })) {
      return false;
    }
  }
  return true;
}

void run(const SavedFunction& saved, int64_t size) {
  Graph graph;
  std::vector<Value> inputs;
  for (TensorType type : saved.inputs) {
    for (Dim& dim : type.shape) dim = dim.isConstant() ? dim : size;
    inputs.push_back(graph.addInput(type));
  }
  for (const Value& output : inlineSaved(saved, graph, inputs)) graph.outputs.push_back(output.id);
  const auto program = std::make_shared<const Program>(
      std::make_shared<const Plan>(lower(optimize(graph))), cpu::interpret);
  if (!isQuick(graph)) return;
  BoundProgram bound(program, {});
  const Plan& plan = *program->plan;
  std::vector<std::vector<std::byte>> buffers;
  std::vector<std::byte*> tensors;
  for (const PlanBuffer& buffer :
       std::span(plan.buffers).first(plan.inputCount + plan.outputCount)) {
    buffers.emplace_back(checkedByteCount(buffer.dtype, buffer.count.constant()), std::byte{1});
    tensors.push_back(buffers.back().data());
  }
  std::vector<std::byte> workspace(bound.workspaceBytes());
  bound.run(tensors.data(), workspace.data());
}

}  // namespace

void parse(std::string_view bytes) {
  const size_t recordAt = packSavedFile({}).size();
  if (bytes.size() <= recordAt) {
    unpackSavedFile(bytes);
    return;
  }
  size_t length = 0;
  std::memcpy(&length, bytes.data() + recordAt - sizeof length, sizeof length);
  const std::string_view record = bytes.substr(recordAt, length);
  const std::string file = packSavedFile({record, bytes.substr(recordAt + record.size())});
  const SavedParts parts = unpackSavedFile(file);
  const SavedFunction saved = decodeRecord(parts.record, parts.captures.size());
  for (const int64_t size : {5, 1, 0}) run(saved, size);
}

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names.
extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t room);

// Most changes of length end in the decoder. Small numbers in place get as far as the shape rules.
extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t room, unsigned seed) {
  std::minstd_rand random(seed);
  const size_t recordAt = packSavedFile({}).size();
  if (size <= recordAt || random() % 4 == 0) return LLVMFuzzerMutate(data, size, room);
  for (int left = 1 + static_cast<int>(random() % 4 / 3); left > 0; --left) {
    data[recordAt + (random() % (size - recordAt))] = static_cast<uint8_t>(random() % 16);
  }
  return size;
}
// NOLINTEND(readability-identifier-naming)
