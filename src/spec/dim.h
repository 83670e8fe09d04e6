// The size of an axis: an integer, or a canonical polynomial over symbols and floored quotients.
// Symbols stand for sizes, so they are never negative.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace treejit {

class Dim {
 public:
  struct Factor;
  struct Term;

  Dim(int64_t constant = 0) : constant_(constant) {}  // NOLINT(google-explicit-constructor)
  static Dim symbol(int index);

  [[nodiscard]] bool isConstant() const { return terms_ == nullptr; }
  // The constant term, which is the whole value if `isConstant()`.
  [[nodiscard]] int64_t constant() const { return constant_; }
  [[nodiscard]] std::span<const Term> terms() const;
  [[nodiscard]] std::optional<int> asSymbol() const;
  [[nodiscard]] bool mentions(int symbol) const;
  // True only if it holds for all sizes.
  [[nodiscard]] bool isProvablyNonNegative() const;

  [[nodiscard]] int64_t evaluate(std::span<const int64_t> symbols) const;
  [[nodiscard]] Dim substitute(const std::function<Dim(int)>& replacement) const;
  // Symbols without a name print as n0, n1, ...
  [[nodiscard]] std::string text(std::span<const std::string> names = {}) const;
  [[nodiscard]] size_t hash() const;

  // Compares spellings: false does not mean that the sizes differ. Rules ask `Symbols` instead.
  friend bool operator==(const Dim& left, const Dim& right);
  friend Dim operator+(const Dim& left, const Dim& right);
  friend Dim operator-(const Dim& left, const Dim& right);
  friend Dim operator*(const Dim& left, const Dim& right);
  // The divisor is positive.
  friend Dim floorDivide(const Dim& value, int64_t divisor);
  // The polynomial quotient, if the divisor is a single term that leaves no remainder.
  friend std::optional<Dim> exactQuotient(const Dim& value, const Dim& divisor);

 private:
  Dim(int64_t constant, std::vector<Term> terms);

  int64_t constant_;
  std::shared_ptr<const std::vector<Term>> terms_;
};

// A symbol, or else floor(numerator / divisor).
struct Dim::Factor {
  int symbol = -1;
  Dim numerator;
  int64_t divisor = 1;
};

struct Dim::Term {
  int64_t coefficient = 1;
  std::vector<Factor> factors;
};

Dim ceilDivide(const Dim& value, int64_t divisor);

}  // namespace treejit
