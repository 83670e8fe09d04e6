#include "function/signature.h"

#include <algorithm>

#include "base/error.h"
#include "nest/compare.h"
#include "nest/path.h"

namespace treejit {
namespace {

constexpr size_t longestShownText = 80;

std::string shortened(const std::string& text) {
  if (text.size() <= longestShownText) return text;
  size_t end = longestShownText;
  while ((static_cast<uint8_t>(text[end]) & 0xC0U) == 0x80) --end;  // Not within a character.
  return text.substr(0, end) + "...";
}

int rankOf(const Spec& spec) { return spec.shape ? static_cast<int>(spec.shape->size()) : -1; }

bool hasNames(const Spec& spec) {
  return spec.shape &&
         !std::ranges::all_of(*spec.shape, [](const AxisSpec& axis) { return axis.name.empty(); });
}

// Collects mismatches. The first one decides the error's kind and path.
class Mismatches {
 public:
  void add(ErrorKind kind, const std::string& path, const std::string& line) {
    if (lines_.empty()) {
      kind_ = kind;
      path_ = path;
    }
    lines_ += line + ".\n";
  }

  void raise(std::string_view remedy) const {
    if (!lines_.empty()) throw Error(kind_, cat(lines_, remedy), path_);
  }

 private:
  ErrorKind kind_ = ErrorKind::Structure;
  std::string path_;
  std::string lines_;
};

}  // namespace

bool Leaf::sameForm(const Leaf& other) const {
  return kind == other.kind && spec.dtype == other.spec.dtype &&
         rankOf(spec) == rankOf(other.spec) && text == other.text;
}

std::string Leaf::describe() const {
  if (kind == Kind::Static) return shortened(text);
  if (kind == Kind::Size) return "a Dim";
  return cat(kind == Kind::Variable ? "Variable " : "", spec.text(), text.empty() ? "" : " ", text);
}

bool Signature::sameForm(const Signature& other) const {
  return defaultFloat == other.defaultFloat &&
         std::ranges::equal(leaves, other.leaves, &Leaf::sameForm) && structure == other.structure;
}

std::vector<AxisPlace> Signature::axes() const {
  std::vector<AxisPlace> places;
  for (int32_t leaf = 0; leaf < std::ssize(leaves); ++leaf) {
    for (int32_t axis = 0; axis < rankOf(leaves[leaf].spec); ++axis) places.push_back({leaf, axis});
  }
  return places;
}

const AxisSpec& Signature::at(AxisPlace place) const {
  return (*leaves[place.leaf].spec.shape)[place.axis];
}

std::optional<std::vector<int64_t>> Signature::sizes() const {
  std::vector<int64_t> known;
  for (const AxisPlace place : axes()) {
    if (!at(place).size) return std::nullopt;
    known.push_back(at(place).size->constant());
  }
  return known;
}

size_t Signature::footprint() const {
  constexpr size_t bytesPerNode = 48;
  size_t bytes = static_cast<size_t>(structure.nodeCount()) * bytesPerNode;
  for (const Leaf& leaf : leaves) {
    bytes += sizeof(Leaf) + leaf.text.size() + (sizeof(AxisSpec) * std::max(rankOf(leaf.spec), 0));
  }
  return bytes;
}

std::vector<int32_t> requireFit(const Signature& expected, const Signature& actual,
                                SpecChecker checker, std::string_view root,
                                std::string_view remedy) {
  const Comparison comparison(expected.structure, actual.structure);
  Mismatches mismatches;
  for (const Difference& difference : comparison.differences()) {
    mismatches.add(ErrorKind::Structure, comparison.path(difference, root),
                   comparison.mismatchText(difference, root));
  }
  std::vector<int32_t> partners(actual.leaves.size());
  for (const NodePair pair : comparison.leaves()) {
    const int32_t position = actual.structure.firstLeaf(pair.actual);
    partners[position] = expected.structure.firstLeaf(pair.expected);
    const Leaf& wanted = expected.leaves[partners[position]];
    const Leaf& given = actual.leaves[position];
    const bool areInputs = wanted.isInput() && given.isInput();
    // Spelling a path costs more than the check, and only names and mismatches need it.
    if (areInputs && !hasNames(wanted.spec) &&
        checker.mismatch(wanted.spec, given.spec, "").empty()) {
      continue;
    }
    const std::string path = pathText(actual.structure, pair.actual, root);
    const std::string start = cat(path, ": expected ", wanted.describe(), ", but got ");
    if (areInputs) {
      const std::string why = checker.mismatch(wanted.spec, given.spec, path);
      if (why.empty()) continue;
      mismatches.add(wanted.spec.dtype == given.spec.dtype ? ErrorKind::Shape : ErrorKind::DType,
                     path, cat(start, checker.describe(given.spec), ": ", why));
    } else if (!wanted.sameForm(given)) {
      mismatches.add(ErrorKind::Value, path, start + given.describe());
    }
  }
  mismatches.raise(remedy);
  return partners;
}

}  // namespace treejit
