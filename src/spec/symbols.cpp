#include "spec/symbols.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/error.h"
#include "base/hash.h"

namespace treejit {
namespace {

// The value when every symbol is 2^32. Floors must be worked out, as they can cancel the terms
// beside them: n - 2 * floor(n / 2) is 0 or 1. Doubles leave room for products.
double atLargeSizes(const Dim& dim) {
  double total = 0;
  for (const Dim::Term& term : dim.terms()) {
    auto product = static_cast<double>(term.coefficient);
    for (const Dim::Factor& factor : term.factors) {
      product *=
          factor.symbol >= 0
              ? 0x1p32
              : std::floor(atLargeSizes(factor.numerator) / static_cast<double>(factor.divisor));
    }
    total += product;
  }
  return total + static_cast<double>(dim.constant());
}

// Far above what the strides of a deep network make of a size.
constexpr size_t longestFormula = 512;

// Once for each time that it appears.
void listSymbols(const Dim& dim, std::vector<int>& found) {
  for (const Dim::Term& term : dim.terms()) {
    for (const Dim::Factor& factor : term.factors) {
      if (factor.symbol >= 0) found.push_back(factor.symbol);
      listSymbols(factor.numerator, found);
    }
  }
}

}  // namespace

bool Guard::holds(std::span<const int64_t> sizes) const {
  std::vector<int> used;
  listSymbols(left, used);
  listSymbols(right, used);
  for (const int symbol : used) {
    if (sizes[symbol] < 0) return true;
  }
  const int64_t first = left.evaluate(sizes);
  const int64_t second = right.evaluate(sizes);
  if (relation == Relation::AtMost) return first <= second;
  return (first == second) == (relation == Relation::Equal);
}

std::string Guard::text(std::span<const std::string> names) const {
  constexpr std::array signs{" == ", " != ", " <= "};
  return cat(left.text(names), signs[static_cast<size_t>(relation)], right.text(names));
}

Dim Symbols::add(std::string name, std::optional<int64_t> example) {
  names_.push_back(std::move(name));
  examples_.push_back(example);
  replacements_.emplace_back();
  return Dim::symbol(static_cast<int>(names_.size()) - 1);
}

Dim Symbols::addLocal(std::string name) {
  locals_.push_back(static_cast<int>(names_.size()));
  return add(std::move(name), std::nullopt);
}

bool Symbols::equal(const Dim& left, const Dim& right) {
  if (left == right) return true;
  const Dim first = resolve(left);
  const Dim second = resolve(right);
  const Dim difference = first - second;
  if (difference.isConstant()) return difference == 0;
  if ((difference - 1).isProvablyNonNegative() || (-1 - difference).isProvablyNonNegative()) {
    return false;
  }
  const bool answer = example(difference).value_or(0) == 0;
  record(answer ? Guard::Relation::Equal : Guard::Relation::NotEqual, first, second);
  if (answer) learnEquality(first, second);
  return answer;
}

bool Symbols::equal(std::span<const Dim> left, std::span<const Dim> right) {
  if (left.size() != right.size()) return false;
  for (size_t axis = 0; axis < left.size(); ++axis) {
    if (!equal(left[axis], right[axis])) return false;
  }
  return true;
}

bool Symbols::atMost(const Dim& left, const Dim& right) {
  const Dim first = resolve(left);
  const Dim second = resolve(right);
  const Dim slack = second - first;
  if (slack.isProvablyNonNegative()) return true;
  if ((-1 - slack).isProvablyNonNegative()) return false;
  const std::optional<int64_t> known = example(slack);
  const bool answer = known ? *known >= 0 : atLargeSizes(slack) >= 0;
  record(Guard::Relation::AtMost, answer ? first : second + 1, answer ? second : first);
  return answer;
}

int64_t Symbols::pin(const Dim& dim) {
  const std::optional<int64_t> size = example(dim);
  if (!size) {
    // Should the function catch the error, its trace must serve no call.
    record(Guard::Relation::NotEqual, dim, dim);
    fail(ErrorKind::Trace, "the size ", resolve(dim).text(names_),
         " is needed as a number, but the spec leaves it open. Use x.dim(axis), which shapes and "
         "ops accept, or give the size in the spec.");
  }
  equal(dim, *size);
  return *size;
}

Dim Symbols::resolve(const Dim& dim) const {
  if (dim.isConstant()) return dim;
  if (const std::optional<int> symbol = dim.asSymbol()) {
    const std::optional<Dim>& replacement = replacements_[static_cast<size_t>(*symbol)];
    return replacement ? resolve(*replacement) : dim;
  }
  std::vector<int> used;
  listSymbols(dim, used);
  const auto isReplaced = [this](int symbol) { return replacements_[symbol].has_value(); };
  if (std::ranges::none_of(used, isReplaced)) return dim;
  return dim.substitute([this](int symbol) { return resolve(Dim::symbol(symbol)); });
}

Dim Symbols::shorten(const Dim& dim) {
  Dim resolved = resolve(dim);
  std::vector<int> used;
  listSymbols(resolved, used);
  if (used.size() <= longestFormula) return resolved;
  for (const int symbol : used) pin(Dim::symbol(symbol));
  return resolve(resolved);
}

Shape Symbols::resolve(std::span<const Dim> shape) const {
  Shape resolved;
  resolved.reserve(shape.size());
  for (const Dim& dim : shape) resolved.push_back(resolve(dim));
  return resolved;
}

std::optional<int64_t> Symbols::example(const Dim& dim) const {
  const Dim size = resolve(dim).substitute([this](int symbol) {
    const std::optional<int64_t> known = examples_[static_cast<size_t>(symbol)];
    return known ? Dim(*known) : Dim::symbol(symbol);
  });
  return size.isConstant() ? std::optional(size.constant()) : std::nullopt;
}

std::string Symbols::describe(std::span<const Dim> shape) const {
  Shape known = resolve(shape);
  for (Dim& dim : known) {
    if (const std::optional<int64_t> size = example(dim)) dim = *size;
  }
  return shapeText(known, names_);
}

void Symbols::record(Guard::Relation relation, const Dim& left, const Dim& right) {
  const size_t hash = Hasher().add(relation).add(left.hash()).add(right.hash()).value();
  const auto isSame = [&](int at) {
    const Guard& known = guards_[at];
    return known.relation == relation && known.left == left && known.right == right;
  };
  const auto fresh = static_cast<int>(guards_.size());
  if (guardsByHash_.intern(hash, fresh, isSame) == fresh) {
    guards_.push_back({relation, left, right, cause_});
  }
}

void Symbols::learnEquality(const Dim& left, const Dim& right) {
  // Later symbols give way to earlier ones, which keeps chains of replacements short.
  const Dim difference = left - right;
  const std::span<const Dim::Term> terms = difference.terms();
  for (size_t index = terms.size(); index-- > 0;) {
    const Dim::Term& term = terms[index];
    const int symbol = term.factors[0].symbol;
    if (term.factors.size() != 1 || symbol < 0) continue;
    const Dim rest = (Dim::symbol(symbol) * term.coefficient) - difference;
    const std::optional<Dim> solution = exactQuotient(rest, term.coefficient);
    const auto wouldEscape = [&](int local) { return local > symbol && rest.mentions(local); };
    if (solution && !rest.mentions(symbol) && std::ranges::none_of(locals_, wouldEscape)) {
      replacements_[static_cast<size_t>(symbol)] = solution;
      return;
    }
  }
}

}  // namespace treejit
