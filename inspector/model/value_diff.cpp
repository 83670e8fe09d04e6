#include "model/value_diff.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "formats/tensor_data.h"
#include "formats/units.h"
#include "nest/path.h"

namespace treejit::inspector {
namespace {

constexpr uint64_t maxComparedBytes = uint64_t{1} << 28U;

class LeafComparer {
 public:
  LeafComparer(const Outline& left, const Outline& right) : left_(&left), right_(&right) {}

  DiffRow compare(NodePair nodes) {
    const auto leftSpec = left_->spec(nodes.expected);
    const auto rightSpec = right_->spec(nodes.actual);
    if (!leftSpec || !rightSpec) {
      return {nodes, !leftSpec && !rightSpec && sameStatic(nodes) ? Change::Same : Change::Changed};
    }
    const bool leftIsSpec = left_->isSpec(nodes.expected);
    const bool rightIsSpec = right_->isSpec(nodes.actual);
    if (leftIsSpec == rightIsSpec && *leftSpec != *rightSpec) return {nodes, Change::Changed};
    std::string note;
    if (leftIsSpec != rightIsSpec) {
      note = checker_.mismatch(leftIsSpec ? *leftSpec : *rightSpec,
                               leftIsSpec ? *rightSpec : *leftSpec,
                               pathText(left_->structure(), nodes.expected, ""));
    } else if (!leftIsSpec) {
      note = compareElements(*left_->tensor(nodes.expected), *right_->tensor(nodes.actual));
    }
    return {nodes, note.empty() ? Change::Same : Change::Changed, std::move(note)};
  }

  bool comparedAllElements = true;

 private:
  [[nodiscard]] bool sameStatic(NodePair nodes) const {
    const StoredLeaf& one = *left_->document().leafAt(nodes.expected);
    const StoredLeaf& other = *right_->document().leafAt(nodes.actual);
    // Beyond this, different integers in a file may round to one double.
    constexpr double largestExact = 9007199254740991.0;
    const bool isExact = one.kind == LeafKind::Number && one.number != 0 &&
                         one.number >= -largestExact && one.number <= largestExact;
    return one.kind == other.kind &&
           (isExact ? one.number == other.number : one.text == other.text);
  }

  // Bit for bit.
  std::string compareElements(const StoredTensor& one, const StoredTensor& other) {
    if (one.byteCount() > budget_) {
      comparedAllElements = false;
      return {};
    }
    budget_ -= one.byteCount();
    const std::string first = readTensor(*left_->value().source, one);
    const std::string second = readTensor(*right_->value().source, other);
    if (first == second) return {};
    const auto size = static_cast<size_t>(byteSize(one.dtype));
    int64_t count = 0;
    for (size_t at = 0; at < first.size(); at += size) {
      count += first.compare(at, size, second, at, size) == 0 ? 0 : 1;
    }
    return cat(groupedText(count), " of ", countText(one.elementCount(), "element", "elements"),
               count == 1 ? " differs" : " differ");
  }

  const Outline* left_;
  const Outline* right_;
  SpecChecker checker_{SpecChecker::Demand::Compatible};
  uint64_t budget_ = maxComparedBytes;
};

}  // namespace

ValueDiff diffValues(const Outline& left, const Outline& right) {
  const Comparison comparison(left.structure(), right.structure());
  ValueDiff diff;
  for (const Difference& difference : comparison.differences()) {
    DiffRow row{difference.nodes, Change::Changed};
    if (difference.kind == DifferenceKind::Missing) row.change = Change::OnlyLeft;
    if (difference.kind == DifferenceKind::Extra) row.change = Change::OnlyRight;
    if (difference.kind == DifferenceKind::StaticData) {
      row.note =
          cat(comparison.expectedText(difference), " and ", comparison.actualText(difference));
    }
    diff.rows.push_back(std::move(row));
  }
  LeafComparer leaves(left, right);
  for (const NodePair pair : comparison.leaves()) diff.rows.push_back(leaves.compare(pair));
  diff.comparedAllElements = leaves.comparedAllElements;
  std::ranges::stable_sort(
      diff.rows, {}, [](const DiffRow& row) { return static_cast<uint32_t>(row.nodes.expected); });
  return diff;
}

}  // namespace treejit::inspector
