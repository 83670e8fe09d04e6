// Specs: a dtype and a shape, in which single sizes or the rank may be left open.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "spec/symbols.h"

namespace treejit {

// A size; or else a name, which stands for one size wherever it appears; or else any size.
struct AxisSpec {
  std::optional<Dim> size;
  std::string name;

  bool operator==(const AxisSpec&) const = default;
};

struct Spec {
  DType dtype = DType::Float32;
  // Without one, any rank will do.
  std::optional<std::vector<AxisSpec>> shape;

  static Spec of(const TensorType& type);

  // "float32[batch, ?, 4]", and "float32[...]" for any rank.
  [[nodiscard]] std::string text() const;
  bool operator==(const Spec&) const = default;
};

// Keeps what both agree on. Their dtypes must be equal.
Spec relax(const Spec& left, const Spec& right);

// Checks a series of specs against what is expected of them, with names shared along the series.
class SpecChecker {
 public:
  // Whether some tensor must fit both sides, or every one that fits `actual` must fit `expected`.
  enum class Demand : uint8_t { Compatible, Subtype };

  // Sizes that are symbolic belong to `traceSymbols`, which records what the check assumes.
  explicit SpecChecker(Demand demand, Symbols* traceSymbols = nullptr)
      : demand_(demand), traceSymbols_(traceSymbols) {}

  // Why `actual` does not fit, or empty if it does. Later messages refer back to it as `place`.
  std::string mismatch(const Spec& expected, const Spec& actual, std::string_view place = {});
  // With example sizes in place of a trace's symbols.
  [[nodiscard]] std::string describe(Spec spec) const;

 private:
  struct Meaning {
    std::string name;
    Dim size;
    std::string origin;
  };

  std::optional<Dim> sizeOf(const AxisSpec& axis);
  bool agree(const Dim& expected, const Dim& actual);

  Demand demand_;
  Symbols* traceSymbols_;
  Symbols openSizes_;
  std::vector<Meaning> expectedNames_;
  std::vector<Meaning> actualNames_;
};

}  // namespace treejit
