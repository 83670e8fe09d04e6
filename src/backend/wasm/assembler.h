// Builds one WebAssembly function. Every result gets a local of its own, and `finish` makes those
// whose lives do not overlap share one. So the first mention of a local must be a write that every
// later read passes through.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "backend/wasm/op.h"
#include "base/hash_index.h"

namespace treejit::wasm {

enum class Local : int32_t { None = -1, First = 0 };

// A 32-bit integer: a local or a constant. As one word, it is passed in a register.
class Scalar {
 public:
  // NOLINTBEGIN(google-explicit-constructor): either kind stands wherever an integer is wanted.
  Scalar(int64_t number = 0) : word_(static_cast<int32_t>(number)) {}
  Scalar(Local local) : word_(firstLocal + static_cast<int32_t>(local)) {}
  // NOLINTEND(google-explicit-constructor)

  [[nodiscard]] bool isConstant() const { return word_ < firstLocal; }
  // The constant, or the number of the local.
  [[nodiscard]] int32_t number() const { return static_cast<int32_t>(word_); }
  friend bool operator==(Scalar left, Scalar right) { return left.word_ == right.word_; }

 private:
  static constexpr int64_t firstLocal = int64_t{1} << 32U;

  int64_t word_;
};

// The bits of a vector, low half first.
using Bits = std::array<uint64_t, 2>;

struct Code {
  Op op = Op::None;
  // For `If`, 1 says that it is seldom taken.
  uint8_t lane = 0;
  // A local, a depth, a constant, a memory offset, or a position in `Function::pool`.
  int32_t value = 0;
};

// Takes 32-bit integers and returns nothing. Its locals are the parameters, then the other
// integers, then the vectors.
struct Function {
  int parameterCount = 0;
  int integerCount = 0;
  int vectorCount = 0;
  std::vector<Code> code;
  std::vector<Bits> pool;
};

class Assembler {
 public:
  explicit Assembler(int parameterCount);

  void emit(Op op, int32_t value = 0, int lane = 0);
  void push(Scalar value);
  // Moves the top of the stack to a local.
  void pop(Local local) { emit(Op::LocalSet, static_cast<int32_t>(local)); }
  Local popInteger() { return popNew(false); }
  Local popVector() { return popNew(true); }
  void assign(Local target, Scalar value);
  // A new local with the same value, which may then be assigned.
  Local copy(Scalar value);

  // Integer arithmetic, which wraps. Constants fold.
  Scalar add(Scalar left, Scalar right);
  Scalar multiply(Scalar left, Scalar right);
  Scalar minimum(Scalar left, Scalar right);
  Local integer(Op op, Scalar left, Scalar right);
  Local loadInteger(Scalar address, int32_t offset);

  Local vector(Op op, Scalar first, Local second = Local::None, Local third = Local::None);
  Local load(Op op, Scalar address, int32_t offset = 0);
  void store(Op op, Scalar address, int32_t offset, Local value, int lane = 0);
  // Each pick is a lane of `laneBytes` bytes. Those of `second` follow those of `first`.
  Local shuffle(Local first, Local second, std::array<int, 4> picks, int laneBytes = 4);
  Local shuffleBytes(Local first, Local second, const Bits& picks);
  // Made once on entry, as an engine takes several instructions to build one. In a rare branch it
  // is made on the spot.
  Local constant(const Bits& bits);

  void beginIf(Op comparison, Scalar left, Scalar right);
  // Takes its condition from the stack.
  void beginRareIf();
  void endRareIf();
  void branchIf(Op comparison, Scalar left, Scalar right, int depth = 0);
  void end() { emit(Op::End); }

  // Runs `body` for as long as `position < limit`, adding `step` to the position after each run.
  template <class Body>
  void repeat(Local position, Scalar limit, Scalar step, const Body& body) {
    beginIf(Op::I32LtS, position, limit);
    emit(Op::Loop);
    body();
    endRepeat(position, limit, step);
  }

  Function finish();

 private:
  Local popNew(bool isVector);
  int32_t addToPool(const Bits& bits);
  void endRepeat(Local position, Scalar limit, Scalar step);

  Function function_;
  std::vector<Code> entry_;
  std::vector<uint8_t> isVector_;
  // By hash, where in `entry_` each constant is made.
  HashIndex constants_;
  int rareDepth_ = 0;
};

}  // namespace treejit::wasm
