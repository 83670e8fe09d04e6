// What a function can see of its arguments, or a caller of its results: a structure, and a
// description of each leaf. The form of a signature is all of it but its sizes.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "nest/structure.h"
#include "spec/spec.h"

namespace treejit {

struct Leaf {
  // The numbering is shared with JavaScript and with stored files: append only.
  enum class Kind : uint8_t {
    Static,
    Tensor,
    Variable,
    // A lone size, which its spec holds as the one axis. It is no input of the graph.
    Size,
  };

  Kind kind = Kind::Static;
  Spec spec;
  // Two static values are the same exactly when their texts are. Other leaves use it for whatever
  // else a trace depends on, such as which other argument a Variable is.
  std::string text;

  [[nodiscard]] bool isInput() const { return kind == Kind::Tensor || kind == Kind::Variable; }
  [[nodiscard]] bool sameForm(const Leaf& other) const;
  // For people: long static values are cut short.
  [[nodiscard]] std::string describe() const;
  bool operator==(const Leaf&) const = default;
};

// One axis of one leaf.
struct AxisPlace {
  int32_t leaf = 0;
  int32_t axis = 0;
};

struct Signature {
  Structure structure;
  std::vector<Leaf> leaves;
  DType defaultFloat = DType::Float32;

  [[nodiscard]] bool sameForm(const Signature& other) const;
  // Every axis of every leaf, in order. Lists of a call's sizes follow it.
  [[nodiscard]] std::vector<AxisPlace> axes() const;
  [[nodiscard]] const AxisSpec& at(AxisPlace place) const;
  // Nothing if a size is left open.
  [[nodiscard]] std::optional<std::vector<int64_t>> sizes() const;
  [[nodiscard]] size_t footprint() const;
  bool operator==(const Signature&) const = default;
};

// Throws an error that lists every way in which `actual` does not fit, and then the remedy. Gives
// the expected leaf that each actual one is paired with.
std::vector<int32_t> requireFit(const Signature& expected, const Signature& actual,
                                SpecChecker checker, std::string_view root,
                                std::string_view remedy);

}  // namespace treejit
