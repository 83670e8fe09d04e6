#include "native/capture.h"

#include <deque>

#include "base/text.h"
#include "formats/capture.h"
#include "formats/writer.h"
#include "function/export.h"
#include "function/export_plan.h"
#include "native/jit.h"
#include "nest/serialize.h"

namespace treejit::native {
namespace {

class CaptureWriter {
 public:
  CaptureWriter() { values_.raw("", "["); }

  // The tree must outlive the writer.
  void addValue(const std::string& name, const Tree& tree) {
    values_.raw("", "{").text("name", name);
    values_.text("structure", addText(cat(parts_.size()), encodeStructure(tree.structure())));
    values_.raw("leaves", "[");
    for (const TreeLeaf& leaf : tree.leaves()) {
      values_.raw("", "{");
      describe(leaf);
      values_.close("}");
    }
    values_.close("]").close("}");
  }

  std::string finish(std::string activity) {
    addText("activity.json", std::move(activity));
    addText("values.json", values_.close("]").finish());
    return writeFile(FileFormat::Safetensors, parts_,
                     {{"treejit.capture", cat(treejit::capture::version)}});
  }

 private:
  std::string addText(const std::string& name, std::string text) {
    const std::string& kept = texts_.emplace_back(std::move(text));
    parts_.push_back({name, DType::UInt8, {std::ssize(kept)}, kept});
    return name;
  }

  void describe(const TreeLeaf& leaf) {
    if (const auto* tensor = std::get_if<Tensor>(&leaf)) {
      parts_.push_back({cat(parts_.size()), tensor->dtype(), tensor->shape(), tensor->bytes()});
      values_.text("tensor", parts_.back().name);
    } else if (const auto* fixed = std::get_if<Static>(&leaf)) {
      values_.text("type", "static").text("text", fixed->text);
    } else if (const auto* spec = std::get_if<Spec>(&leaf)) {
      describe(*spec);
    } else {
      values_.text("type", "unreadable").text("text", "a traced value has no elements");
    }
  }

  void describe(const Spec& spec) {
    values_.text("dtype", dtypeName(spec.dtype)).raw("shape", spec.shape ? "[" : "null");
    if (!spec.shape) return;
    for (const AxisSpec& axis : *spec.shape) {
      if (axis.size) {
        values_.integer("", axis.size->constant());
      } else if (axis.name.empty()) {
        values_.raw("", "null");
      } else {
        values_.text("", axis.name);
      }
    }
    values_.close("]");
  }

  JsonWriter values_;
  std::vector<NamedTensor> parts_;
  std::deque<std::string> texts_;
};

void writePlan(JsonWriter& json, const Function&, const Trace& trace) {
  exportPlan(json, *trace.code->plan, trace.exampleSymbols(), nullptr);
}

}  // namespace

std::string capture(const std::vector<std::pair<std::string, Tree>>& values) {
  CaptureWriter writer;
  for (const auto& [name, tree] : values) writer.addValue(name, tree);
  const auto lock = detail::lockCaches();
  return writer.finish(
      exportActivity(Registry::global(), {.callLog = &detail::callLog(), .writePlan = writePlan}));
}

}  // namespace treejit::native
