#include "spec/spec.h"

#include <algorithm>

#include "base/error.h"

namespace treejit {

Spec Spec::of(const TensorType& type) {
  Spec spec{.dtype = type.dtype, .shape = std::vector<AxisSpec>()};
  for (const Dim& dim : type.shape) spec.shape->push_back({.size = dim});
  return spec;
}

std::string Spec::text() const {
  const auto axisText = [](const AxisSpec& axis) {
    if (axis.size) return axis.size->text();
    return axis.name.empty() ? std::string("?") : axis.name;
  };
  return cat(dtypeName(dtype), "[", shape ? join(*shape, ", ", axisText) : "...", "]");
}

Spec relax(const Spec& left, const Spec& right) {
  if (left.dtype != right.dtype) {
    fail(ErrorKind::DType, "relax: no spec covers both ", left.text(), " and ", right.text(),
         ", as a spec has one dtype. Convert one side with astype.");
  }
  if (!left.shape || !right.shape || left.shape->size() != right.shape->size()) {
    return {.dtype = left.dtype};
  }
  Spec relaxed = left;
  for (size_t axis = 0; axis < left.shape->size(); ++axis) {
    if ((*left.shape)[axis] != (*right.shape)[axis]) (*relaxed.shape)[axis] = {};
  }
  return relaxed;
}

std::string SpecChecker::mismatch(const Spec& expected, const Spec& actual,
                                  std::string_view place) {
  std::string faults;
  const auto note = [&](const std::string& fault) {
    faults += (faults.empty() ? "" : "; ") + fault;
  };
  if (expected.dtype != actual.dtype) note("the dtypes differ");
  if (!expected.shape || (!actual.shape && demand_ == Demand::Compatible)) return faults;
  if (!actual.shape || actual.shape->size() != expected.shape->size()) {
    note(cat("the rank must be ", expected.shape->size()));
    return faults;
  }
  for (size_t axis = 0; axis < expected.shape->size(); ++axis) {
    const AxisSpec& wanted = (*expected.shape)[axis];
    const std::optional<Dim> size = sizeOf((*actual.shape)[axis]);
    if (!size) continue;
    if (wanted.size) {
      if (!agree(*wanted.size, *size)) note(cat("axis ", axis, " must be ", wanted.size->text()));
    } else if (!wanted.name.empty()) {
      const auto known = std::ranges::find(expectedNames_, wanted.name, &Meaning::name);
      if (known == expectedNames_.end()) {
        expectedNames_.push_back({wanted.name, *size, cat("axis ", axis, " of ", place)});
      } else if (!agree(known->size, *size)) {
        const Symbols& symbols = traceSymbols_ != nullptr ? *traceSymbols_ : openSizes_;
        const std::optional<int64_t> example = symbols.example(known->size);
        note(cat("axis ", axis, " must be ", wanted.name, ", which is ",
                 example ? cat(*example) : "open", " in ", known->origin));
      }
    }
  }
  return faults;
}

std::string SpecChecker::describe(Spec spec) const {
  if (traceSymbols_ != nullptr && spec.shape) {
    for (AxisSpec& axis : *spec.shape) {
      if (!axis.size) continue;
      if (const std::optional<int64_t> example = traceSymbols_->example(*axis.size)) {
        axis.size = *example;
      }
    }
  }
  return spec.text();
}

std::optional<Dim> SpecChecker::sizeOf(const AxisSpec& axis) {
  if (axis.size || traceSymbols_ != nullptr) return axis.size;
  const auto known = std::ranges::find(actualNames_, axis.name, &Meaning::name);
  if (known != actualNames_.end()) return known->size;
  Dim size = openSizes_.add(axis.name, std::nullopt);
  if (!axis.name.empty()) actualNames_.push_back({.name = axis.name, .size = size});
  return size;
}

bool SpecChecker::agree(const Dim& expected, const Dim& actual) {
  if (traceSymbols_ != nullptr) return traceSymbols_->equal(expected, actual);
  // Symbols without examples take an equality for granted unless earlier ones contradict it.
  return demand_ == Demand::Subtype ? expected == actual : openSizes_.equal(expected, actual);
}

}  // namespace treejit
