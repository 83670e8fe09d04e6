// The words and totals with which viewers list a value.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "formats/capture.h"

namespace treejit {

struct Totals {
  int64_t leaves = 0;
  int64_t tensors = 0;
  int64_t elements = 0;
  int64_t bytes = 0;

  Totals& operator+=(const Totals& other);
  // "4 tensors · 1,200 elements · 4.69 KiB", or "3 leaves".
  [[nodiscard]] std::string text() const;
};

class Outline {
 public:
  explicit Outline(capture::Value value);

  [[nodiscard]] const capture::Value& value() const { return value_; }
  [[nodiscard]] const Document& document() const { return value_.document; }
  [[nodiscard]] const Structure& structure() const { return value_.document.structure; }

  // Takes constant time.
  [[nodiscard]] Totals totals(NodeId node) const;
  // Null unless the node is one.
  [[nodiscard]] const StoredTensor* tensor(NodeId node) const;
  [[nodiscard]] bool isSpec(NodeId node) const;
  // Of a tensor or a spec.
  [[nodiscard]] std::optional<Spec> spec(NodeId node) const;

  // The node's key; for the root, the value's name.
  [[nodiscard]] std::string label(NodeId node) const;
  // What the node adds to its parent's path, and the whole path, in JavaScript spelling.
  [[nodiscard]] std::string step(NodeId node) const;
  [[nodiscard]] std::string path(NodeId node) const;
  // "float32[4, 8]", "0.5", "array of 3". Long strings are cut short.
  [[nodiscard]] std::string summary(NodeId node) const;

 private:
  capture::Value value_;
  // Of the leaves before each, and then of all.
  std::vector<Totals> runningTotals_;
};

}  // namespace treejit
