#include "spec/dim.h"

#include <algorithm>
#include <utility>

#include "base/checked.h"
#include "base/hash.h"

namespace treejit {
namespace {

using Factor = Dim::Factor;
using Term = Dim::Term;

int order(int64_t left, int64_t right) {
  return static_cast<int>(left > right) - static_cast<int>(left < right);
}

int order(const Dim& left, const Dim& right);
int order(const Term& left, const Term& right);

int order(const Factor& left, const Factor& right) {
  if (left.symbol != right.symbol) return order(left.symbol, right.symbol);
  if (left.divisor != right.divisor) return order(left.divisor, right.divisor);
  return order(left.numerator, right.numerator);
}

template <class Item>
int orderLists(std::span<const Item> left, std::span<const Item> right) {
  if (left.size() != right.size()) return left.size() > right.size() ? -1 : 1;
  for (size_t index = 0; index < left.size(); ++index) {
    if (const int result = order(left[index], right[index]); result != 0) return result;
  }
  return 0;
}

int order(const Term& left, const Term& right) {
  const int result = orderLists<Factor>(left.factors, right.factors);
  return result != 0 ? result : order(left.coefficient, right.coefficient);
}

int order(const Dim& left, const Dim& right) {
  const int result = orderLists(left.terms(), right.terms());
  return result != 0 ? result : order(left.constant(), right.constant());
}

// Keeps `terms` sorted, with like terms merged and none of them zero.
void addTerm(std::vector<Term>& terms, Term term) {
  if (term.coefficient == 0) return;
  const auto place = std::ranges::partition_point(terms, [&](const Term& other) {
    return orderLists<Factor>(other.factors, term.factors) < 0;
  });
  if (place == terms.end() || orderLists<Factor>(place->factors, term.factors) != 0) {
    terms.insert(place, std::move(term));
    return;
  }
  place->coefficient = checkedAdd(place->coefficient, term.coefficient);
  if (place->coefficient == 0) terms.erase(place);
}

Term multiplyTerms(Term left, const Term& right) {
  left.coefficient = checkedMultiply(left.coefficient, right.coefficient);
  for (const Factor& factor : right.factors) {
    const auto place = std::ranges::partition_point(
        left.factors, [&](const Factor& other) { return order(other, factor) < 0; });
    left.factors.insert(place, factor);
  }
  return left;
}

std::string factorText(const Factor& factor, std::span<const std::string> names) {
  if (factor.symbol < 0) {
    return cat("floor((", factor.numerator.text(names), ")/", factor.divisor, ")");
  }
  const auto index = static_cast<size_t>(factor.symbol);
  return index < names.size() ? names[index] : cat("n", index);
}

}  // namespace

Dim::Dim(int64_t constant, std::vector<Term> terms) : constant_(constant) {
  if (!terms.empty()) terms_ = std::make_shared<const std::vector<Term>>(std::move(terms));
}

Dim Dim::symbol(int index) { return {0, {Term{1, {Factor{index, 0, 1}}}}}; }

std::span<const Term> Dim::terms() const {
  return isConstant() ? std::span<const Term>() : std::span<const Term>(*terms_);
}

std::optional<int> Dim::asSymbol() const {
  if (constant_ != 0 || terms().size() != 1) return std::nullopt;
  const Term& term = terms()[0];
  if (term.coefficient != 1 || term.factors.size() != 1 || term.factors[0].symbol < 0) {
    return std::nullopt;
  }
  return term.factors[0].symbol;
}

bool Dim::mentions(int symbol) const {
  for (const Term& term : terms()) {
    for (const Factor& factor : term.factors) {
      if (factor.symbol == symbol || factor.numerator.mentions(symbol)) return true;
    }
  }
  return false;
}

bool Dim::isProvablyNonNegative() const {
  // `floorDivide` leaves no negative coefficient in a numerator, so no factor is negative.
  return constant_ >= 0 &&
         std::ranges::all_of(terms(), [](const Term& term) { return term.coefficient > 0; });
}

int64_t Dim::evaluate(std::span<const int64_t> symbols) const {
  int64_t total = constant_;
  for (const Term& term : terms()) {
    int64_t product = term.coefficient;
    for (const Factor& factor : term.factors) {
      product = checkedMultiply(
          product, factor.symbol >= 0
                       ? symbols[static_cast<size_t>(factor.symbol)]
                       : floorDivide(factor.numerator.evaluate(symbols), factor.divisor));
    }
    total = checkedAdd(total, product);
  }
  return total;
}

Dim Dim::substitute(const std::function<Dim(int)>& replacement) const {
  int64_t constant = constant_;
  std::vector<Term> total;
  for (const Term& term : terms()) {
    Dim product = term.coefficient;
    for (const Factor& factor : term.factors) {
      product =
          product * (factor.symbol >= 0
                         ? replacement(factor.symbol)
                         : floorDivide(factor.numerator.substitute(replacement), factor.divisor));
    }
    constant = checkedAdd(constant, product.constant_);
    for (const Term& part : product.terms()) addTerm(total, part);
  }
  return {constant, std::move(total)};
}

std::string Dim::text(std::span<const std::string> names) const {
  std::string out;
  const auto append = [&](int64_t coefficient, const std::string& factors) {
    if (coefficient < 0 || !out.empty()) out += coefficient < 0 ? "-" : "+";
    const int64_t magnitude = coefficient < 0 ? -coefficient : coefficient;
    if (factors.empty() || magnitude != 1) out += cat(magnitude, factors.empty() ? "" : "*");
    out += factors;
  };
  for (const Term& term : terms()) {
    append(term.coefficient,
           join(term.factors, "*", [&](const Factor& each) { return factorText(each, names); }));
  }
  if (constant_ != 0 || out.empty()) append(constant_, "");
  return out;
}

size_t Dim::hash() const {
  Hasher hasher;
  hasher.add(constant_);
  for (const Term& term : terms()) {
    hasher.add(term.coefficient);
    for (const Factor& factor : term.factors) {
      hasher.add(factor.symbol).add(factor.divisor).add(factor.numerator.hash());
    }
  }
  return hasher.value();
}

bool operator==(const Dim& left, const Dim& right) {
  return left.constant_ == right.constant_ &&
         (left.terms_ == right.terms_ || orderLists(left.terms(), right.terms()) == 0);
}

Dim operator+(const Dim& left, const Dim& right) {
  Dim sum = left.isConstant() ? right : left;
  sum.constant_ = checkedAdd(left.constant_, right.constant_);
  if (left.isConstant() || right.isConstant()) return sum;
  std::vector<Term> terms = *left.terms_;
  for (const Term& term : right.terms()) addTerm(terms, term);
  return {sum.constant_, std::move(terms)};
}

Dim operator-(const Dim& left, const Dim& right) { return left + (right * -1); }

Dim operator*(const Dim& left, const Dim& right) {
  if (left == 1) return right;
  if (right == 1) return left;
  std::vector<Term> terms;
  for (const Term& term : left.terms()) {
    addTerm(terms, multiplyTerms(term, {right.constant_, {}}));
    for (const Term& other : right.terms()) addTerm(terms, multiplyTerms(term, other));
  }
  for (const Term& term : right.terms()) addTerm(terms, multiplyTerms(term, {left.constant_, {}}));
  return {checkedMultiply(left.constant_, right.constant_), std::move(terms)};
}

Dim floorDivide(const Dim& value, int64_t divisor) {
  // Whole multiples of the divisor move out of the floor, so equal quotients share a spelling.
  std::vector<Term> whole;
  std::vector<Term> rest;
  for (const Term& term : value.terms()) {
    const int64_t quotient = floorDivide(term.coefficient, divisor);
    addTerm(whole, {quotient, term.factors});
    addTerm(rest, {term.coefficient - (quotient * divisor), term.factors});
  }
  const int64_t quotient = floorDivide(value.constant_, divisor);
  if (!rest.empty()) {
    const Dim numerator(value.constant_ - (quotient * divisor), std::move(rest));
    addTerm(whole, {1, {Factor{-1, numerator, divisor}}});
  }
  return {quotient, std::move(whole)};
}

Dim ceilDivide(const Dim& value, int64_t divisor) {
  return floorDivide(value + (divisor - 1), divisor);
}

std::optional<Dim> exactQuotient(const Dim& value, const Dim& divisor) {
  if (divisor == 0) return std::nullopt;
  if (value == divisor) return 1;
  if (divisor.terms().size() + (divisor.constant_ != 0 ? 1 : 0) != 1) return std::nullopt;
  const Term by = divisor.isConstant() ? Term{divisor.constant_, {}} : divisor.terms()[0];

  std::vector<Term> dividends(value.terms().begin(), value.terms().end());
  if (value.constant_ != 0) dividends.push_back({value.constant_, {}});
  Dim quotient;
  for (Term& term : dividends) {
    if (term.coefficient % by.coefficient != 0) return std::nullopt;
    term.coefficient /= by.coefficient;
    for (const Factor& factor : by.factors) {
      const auto match = std::ranges::find_if(
          term.factors, [&](const Factor& other) { return order(other, factor) == 0; });
      if (match == term.factors.end()) return std::nullopt;
      term.factors.erase(match);
    }
    quotient = quotient + (term.factors.empty() ? Dim(term.coefficient) : Dim(0, {term}));
  }
  return quotient;
}

}  // namespace treejit
