// Capture files, and the one way in which viewers open them and any data file.
//
// A capture is a safetensors file whose metadata has a "treejit.capture" version. It holds its
// JSON and its structures as uint8 tensors, beside the tensors of the values that were captured.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/activity.h"
#include "formats/document.h"
#include "spec/spec.h"

namespace treejit::capture {

constexpr int version = 1;

// A nested value, with the file that holds its tensors.
struct Value {
  std::string name;
  Document document;
  std::shared_ptr<const ByteSource> source;
  // By leaf: those that are specs. In the document they are null.
  std::map<int32_t, Spec> specs;
  // Whether the keys down to a leaf are parts of one stored name.
  bool keysAreParts = false;
};

struct Contents {
  std::vector<Value> values;
  // Only a capture has any.
  std::optional<Activity> activity;
};

// A data file is one value of that name. Throws a Format error that names the cause.
Contents openFile(const std::shared_ptr<const ByteSource>& source, std::string_view name);

}  // namespace treejit::capture
