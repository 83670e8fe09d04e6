// The symbolic sizes of one trace, and everything that the trace assumed about them.
//
// A question that the polynomials cannot settle is answered from the example sizes, and the answer
// is recorded as a guard. The trace is valid for exactly the sizes that pass every guard.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/hash_index.h"
#include "spec/shape.h"

namespace treejit {

struct Guard {
  enum class Relation : uint8_t { Equal, NotEqual, AtMost };

  Relation relation = Relation::Equal;
  Dim left;
  Dim right;
  // What asked: an op's name, or the line that read a size.
  std::string cause;

  // A local symbol is -1 outside its loop, where a guard on it has no say.
  [[nodiscard]] bool holds(std::span<const int64_t> sizes) const;
  [[nodiscard]] std::string text(std::span<const std::string> names = {}) const;
};

class Symbols {
 public:
  // A symbol has no example when tracing from a spec.
  Dim add(std::string name, std::optional<int64_t> example);
  // A size that each turn of one loop sets anew, so that nothing outside may be spelled with it.
  Dim addLocal(std::string name);
  // Guards recorded from now on carry this cause.
  void setCause(std::string cause) { cause_ = std::move(cause); }

  // Without examples this assumes yes, as a rule that asks needs it to be so.
  bool equal(const Dim& left, const Dim& right);
  bool equal(std::span<const Dim> left, std::span<const Dim> right);
  // Without examples this answers as for large sizes.
  bool atMost(const Dim& left, const Dim& right);
  // The example size, for good. Without one it is an error.
  int64_t pin(const Dim& dim);

  // Rewrites with the equalities guarded so far, so that equal sizes share a spelling.
  [[nodiscard]] Dim resolve(const Dim& dim) const;
  [[nodiscard]] Shape resolve(std::span<const Dim> shape) const;
  // `resolve`, but a size whose formula has grown too long to work with has its symbols pinned.
  Dim shorten(const Dim& dim);
  // Records no guard: for messages, and for choosing which question to ask.
  [[nodiscard]] std::optional<int64_t> example(const Dim& dim) const;
  // The shape as the user knows it: example sizes where there are some, else names.
  [[nodiscard]] std::string describe(std::span<const Dim> shape) const;

  [[nodiscard]] const std::vector<Guard>& guards() const { return guards_; }
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }

 private:
  void record(Guard::Relation relation, const Dim& left, const Dim& right);
  void learnEquality(const Dim& left, const Dim& right);

  std::vector<std::string> names_;
  std::vector<std::optional<int64_t>> examples_;
  std::vector<std::optional<Dim>> replacements_;
  std::vector<int> locals_;
  std::vector<Guard> guards_;
  HashIndex guardsByHash_;
  std::string cause_;
};

}  // namespace treejit
