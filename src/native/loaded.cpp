#include "native/loaded.h"

#include <memory>
#include <span>
#include <vector>

#include "function/saved.h"
#include "native/traced.h"

namespace treejit::native {
namespace {

struct Contents {
  std::string record;
  SavedFunction saved;
  std::vector<Variable> captures;
};

Tree replay(const Contents& contents, const Tree& arguments) {
  const SavedFunction& saved = contents.saved;
  Graph& graph = OpenTrace::current()->graph();
  // The caller's keys may be in another order.
  const Tree ordered =
      map([](const Tree&, const Tree& given) { return given; }, Tree(saved.arguments), arguments);
  std::vector<Value> inputs;
  for (const TreeLeaf& leaf : ordered.leaves()) {
    if (const auto* value = std::get_if<Value>(&leaf)) inputs.push_back(*value);
  }
  for (const Variable& capture : contents.captures) inputs.push_back(capture.value());

  const std::vector<Value> outputs = inlineSaved(saved, graph, inputs);
  auto next = outputs.begin();
  Tree results = map([&](const Tree&) { return *next++; }, Tree(saved.results));
  for (const int64_t input : saved.writes) {
    contents.captures[input - saved.argumentCount].assign(*next++);
  }
  return results;
}

}  // namespace

LoadedFunction loadFunction(std::string_view file, Device device) {
  auto [record, elements] = unpackSavedFile(file);
  const auto contents = std::make_shared<Contents>();
  contents->record = record;
  const SavedFunction& saved = contents->saved = decodeRecord(contents->record, elements.size());
  for (const TensorType& type : std::span(saved.inputs).subspan(saved.argumentCount)) {
    Sizes shape;
    for (const Dim& size : type.shape) shape.push_back(size.constant());
    contents->captures.emplace_back(
        Tensor(type.dtype, shape, elements.substr(0, byteCountOf(type))));
    elements.remove_prefix(byteCountOf(type));
  }

  const std::string name(saved.name);
  const Tree signature(saved.arguments);
  const Jitted function([contents](const Tree& arguments) { return replay(*contents, arguments); },
                        {.name = name, .signature = signature, .device = device},
                        std::source_location());
  const Tree examples(saved.examples);
  // Tracing is what verifies the graph.
  static_cast<void>(function.concrete(examples));
  return {function, name, signature, examples,
          std::string(saved.hostTrees.substr(saved.hostTrees.find('\n') + 1))};
}

}  // namespace treejit::native
