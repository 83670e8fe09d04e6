#include "formats/capture.h"

#include <cstdlib>
#include <unordered_map>
#include <utility>

#include "base/error.h"
#include "formats/json.h"
#include "formats/json_cursor.h"
#include "formats/saved_function.h"
#include "formats/tensor_data.h"
#include "nest/path.h"
#include "nest/serialize.h"

namespace treejit::capture {
namespace {

// The tensors of a safetensors file, by name.
class Parts {
 public:
  Parts(const Document& file, const ByteSource& source) : source_(&source) {
    for (const NodeId node : file.structure.children(0)) {
      const StoredLeaf* leaf = file.leafAt(node);
      if (leaf == nullptr || leaf->kind != LeafKind::Tensor) continue;
      tensors_[file.structure.key(node).text] = &file.tensors[leaf->tensor];
    }
  }

  [[nodiscard]] const StoredTensor& tensor(std::string_view name) const {
    const auto found = tensors_.find(name);
    if (found != tensors_.end()) return *found->second;
    fail(ErrorKind::Format, "The capture is damaged: it lacks its part ", quotedText(name), ".");
  }
  [[nodiscard]] std::string bytes(std::string_view name) const {
    return readTensor(*source_, tensor(name));
  }

 private:
  const ByteSource* source_;
  std::unordered_map<std::string_view, const StoredTensor*> tensors_;
};

Spec readSpec(const JsonCursor& json) {
  const auto dtype = dtypeNamed(json["dtype"].text());
  if (!dtype) json["dtype"].refuse("a dtype");
  Spec spec{.dtype = *dtype};
  if (json["shape"].is(LeafKind::Null)) return spec;
  spec.shape.emplace();
  for (const JsonCursor& item : json["shape"].items()) {
    AxisSpec& axis = spec.shape->emplace_back();
    if (item.is(LeafKind::String)) {
      axis.name = item.text();
    } else if (!item.is(LeafKind::Null)) {
      axis.size = item.integer(0, int64_t{1} << 53);
    }
  }
  return spec;
}

// Null also stands for whatever JSON has no kind for: undefined, a bigint, a function.
StoredLeaf readStatic(const JsonCursor& json) {
  const std::string& type = json["type"].text();
  const std::string& text = json["text"].text();
  if (type == "string") return {.kind = LeafKind::String, .text = text};
  if (type == "unreadable") return {.kind = LeafKind::Unreadable, .text = text};
  if (type == "boolean") return {LeafKind::Boolean, -1, text == "true" ? 1.0 : 0.0, text};
  if (type == "number") return {LeafKind::Number, -1, std::strtod(text.c_str(), nullptr), text};
  return {.kind = LeafKind::Null, .text = text};
}

Value readValue(const JsonCursor& json, const Parts& parts) {
  Value value{.name = json["name"].text()};
  Document& document = value.document;

  document.structure = decodeStructure(parts.bytes(json["structure"].text()));
  const std::vector<JsonCursor> leaves = json["leaves"].items();
  if (std::ssize(leaves) != document.structure.leafCount()) {
    json["leaves"].refuse(cat("an array of length ", document.structure.leafCount()));
  }
  for (const JsonCursor& leaf : leaves) {
    if (const auto name = leaf.find("tensor")) {
      document.addLeaf(parts.tensor(name->text()));
    } else if (leaf.find("dtype")) {
      value.specs[static_cast<int32_t>(document.leaves.size())] = readSpec(leaf);
      document.leaves.emplace_back();
    } else {
      document.leaves.push_back(readStatic(leaf));
    }
  }
  return value;
}

}  // namespace

Contents openFile(const std::shared_ptr<const ByteSource>& source, std::string_view name) {
  Document file = readDocument(*source, name);
  Contents contents;
  if (file.metadata.contains(savedFunctionKey)) {
    contents.values.push_back(describeSavedFunction(source, name));
    return contents;
  }
  const auto stamp = file.metadata.find("treejit.capture");
  if (stamp == file.metadata.end()) {
    contents.values.push_back({std::string(name), std::move(file), source});
    return contents;
  }
  if (stamp->second != cat(version)) {
    fail(ErrorKind::Format, "This capture has version ", quotedText(stamp->second),
         ", and this treejit reads version ", version, ". Open it with a newer treejit.");
  }
  const Parts parts(file, *source);
  contents.activity = readActivity(parts.bytes("activity.json"));
  const Document values = readJson(parts.bytes("values.json"));
  for (const JsonCursor& value : JsonCursor(values).items()) {
    contents.values.push_back(readValue(value, parts));
    contents.values.back().source = source;
  }
  return contents;
}

}  // namespace treejit::capture
