#include "formats/saved_function.h"

#include <span>
#include <string>
#include <vector>

#include "base/text.h"
#include "function/graph_bytes.h"
#include "function/saved.h"

namespace treejit {
namespace {

// The tensors of `tree` have `types`, in order.
void addLeaves(capture::Value& value, const Signature& tree, std::span<const TensorType> types,
               std::span<const std::string> names) {
  for (const Leaf& leaf : tree.leaves) {
    if (leaf.isInput()) {
      requireIntactFunction(!types.empty());
      Spec spec = Spec::of(types.front());
      types = types.subspan(1);
      for (AxisSpec& axis : *spec.shape) {
        if (!axis.size->isConstant()) axis = {.name = axis.size->text(names)};
      }
      value.specs[static_cast<int32_t>(value.document.leaves.size())] = spec;
    }
    value.document.leaves.push_back({.text = leaf.text});
  }
}

}  // namespace

capture::Value describeSavedFunction(const std::shared_ptr<const ByteSource>& source,
                                     std::string_view name) {
  const std::string file = source->read(0, source->size());
  const auto [record, captures] = unpackSavedFile(file);
  const SavedFunction saved = decodeRecord(record, captures.size());
  std::vector<std::string> names;
  for (const AxisSpec& axis : saved.symbols) {
    names.push_back(axis.name.empty() ? cat("n", names.size()) : axis.name);
  }

  capture::Value value{.name = std::string(name), .source = source};
  StructureBuilder builder;
  builder.open(NodeKind::Object).key("function").leaf();
  value.document.leaves.push_back({.kind = LeafKind::String, .text = std::string(saved.name)});
  builder.key("args").append(saved.arguments.structure);
  addLeaves(value, saved.arguments, saved.inputs, names);
  builder.key("result").append(saved.results.structure);
  addLeaves(value, saved.results, saved.outputs, names);

  builder.key("captured").open(NodeKind::Array);
  uint64_t offset = file.size() - captures.size();
  for (const TensorType& type : std::span(saved.inputs).subspan(saved.argumentCount)) {
    const uint64_t bytes = byteCountOf(type);
    StoredTensor tensor{.dtype = type.dtype, .extent = {offset, bytes, bytes}};
    for (const Dim& size : type.shape) tensor.shape.push_back(size.constant());
    value.document.addLeaf(tensor);
    builder.leaf();
    offset += bytes;
  }
  value.document.structure = builder.close().close().finish();
  return value;
}

}  // namespace treejit
