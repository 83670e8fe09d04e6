// The loop-level IR: all that a back end sees.
//
// A kernel is a loop nest over parallel axes and, inside them, reduce axes. Its body is flat SSA
// and pure dataflow, so a back end may hoist a value out of the loops that it does not vary along
// (see schedule.h). Any extent may be 0 at run time: nothing may be loaded or stored for a
// position that does not exist, not even by a hoisted load, and a reduction over nothing gives
// its identity. No buffer that a kernel writes is also read by it, but for accumulating stores.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "kernel/opcode.h"
#include "spec/shape.h"

namespace treejit::kernel {

// The position of an instruction in the body.
using ValueId = int32_t;
constexpr ValueId noValue = -1;

// Axis sets are bit masks.
constexpr int maxLoopAxes = 32;

struct Instruction {
  Opcode opcode = Opcode::Constant;
  // Bool, Int32, UInt32, Int64, UInt64, Float32 or Float64.
  DType type = DType::Float32;
  // Earlier instructions; the unused ones are `noValue`.
  std::array<ValueId, 3> operands{noValue, noValue, noValue};
  // Its meaning is given with each opcode.
  uint64_t immediate = 0;

  bool operator==(const Instruction&) const = default;
};

// Element `offset + sum(strides[axis] * position[axis])` of a buffer. Strides may be 0 or negative.
struct Access {
  int buffer = 0;
  Dim offset;
  std::vector<Dim> strides;

  bool operator==(const Access&) const = default;
};

// Runs at every position of the parallel axes and, if `inRow`, of the reduce axes too.
struct Store {
  int access = 0;
  ValueId value = noValue;
  // An Int32 number of elements added to the address, already in bounds; or `noValue`.
  ValueId offset = noValue;
  bool inRow = false;
  // Adds to the element instead of replacing it (Or, for Bool).
  bool accumulates = false;

  bool operator==(const Store&) const = default;
};

enum class Kind : uint8_t {
  Loop,
  // Has one Contract instruction and no Reduce. There are at least two parallel axes: the last
  // is the column and the one before it the row. The rest of the body is the epilogue.
  Matmul,
  // A loop without reduce axes whose stores may hit one element twice, so it is not split among
  // threads. Of two plain stores to one element, the later position wins.
  Scatter,
  // A scalar loop with its state in registers: the one parallel axis has extent 1, and the one
  // reduce axis counts turns, in order. It has one stage, whose reductions are Recur instructions.
  Recurrence,
  // Sequential work on dense buffers, with no body. The one parallel axis counts independent
  // problems, the reduce axes give their sizes, and the last buffer is the result.
  Routine,
};

enum class Routine : uint8_t {
  None,
  Sort,            // [n] -> [n], ascending and stable, with NaN last and -0 equal to 0
  ArgSort,         // [n] -> Int32 [n], in the same order
  RunningSum,      // [n] -> [n], inclusive; or down the columns of [n, m], but for 64-bit integers
  RunningProduct,  // [n] -> [n], inclusive
  Cholesky,        // [n, n] -> lower [n, n]; reads the lower half; NaN unless positive definite
  Solve,           // [n, n], [n, m] -> [n, m], by LU with partial pivoting; sizes are n and m
};

// In a finished kernel every Dim is a constant or a lone symbol, and symbol k is parameter k.
struct Kernel {
  Kind kind = Kind::Loop;
  Routine routine = Routine::None;
  // Parallel axes, then reduce axes, each outermost first. There is at least one parallel axis,
  // and a call covers a range of axis 0.
  std::vector<Dim> extents;
  int parallelCount = 0;
  // The axis to spread over SIMD lanes: the last parallel axis or the last reduce axis.
  int vectorAxis = 0;
  // Set when a long reduction is cut into pieces that axis 0 counts. In piece p the first reduce
  // axis, of constant extent e, then has only min(e, *splitTotal - p * e) positions.
  std::optional<Dim> splitTotal;
  // The element type of each buffer; never complex. See `valueTypeOf`.
  std::vector<DType> buffers;
  int parameterCount = 0;
  std::vector<Access> accesses;
  std::vector<Instruction> body;
  std::vector<Store> stores;

  [[nodiscard]] int axisCount() const { return static_cast<int>(extents.size()); }
  [[nodiscard]] uint32_t reduceAxes() const {
    return static_cast<uint32_t>((uint64_t{1} << extents.size()) - (uint64_t{1} << parallelCount));
  }
  [[nodiscard]] size_t hash() const;
  bool operator==(const Kernel&) const = default;
};

// A call's arguments are 64-bit words: the address of each buffer, then each parameter.
using Word = int64_t;

// What a load of this element yields and a store takes. Bool is one byte, 0 or 1. Narrow integers
// widen to Int32 and are stored by dropping high bits. 16-bit floats travel as their bits.
DType valueTypeOf(DType element);

// The immediate of a Constant of a value type, from a number that the type can hold or round.
uint64_t bitsOf(DType type, double value);
double numberOf(DType type, uint64_t bits);
// The bits of the value that a Reduce with this combiner starts from.
uint64_t identityOf(Opcode combiner, DType type);

// Throws an Internal error unless the kernel keeps the rules above.
void verify(const Kernel& kernel);
std::string print(const Kernel& kernel);

}  // namespace treejit::kernel
