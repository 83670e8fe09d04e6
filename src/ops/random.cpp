// Counter-based random numbers: Threefry-2x32 with 20 rounds (Salmon and others, 2011) of each
// element's position, under a key of two uint32. The streams are those of JAX.
#include <cmath>
#include <numbers>

#include "ops/families.h"

namespace treejit::ops {
namespace {

struct Words {
  Value high;
  Value low;
};

Words threefry(const Call& call, const Value& counter) {
  const Value key = call[0];
  if (key.dtype() != DType::UInt32 || !key.symbols().equal(key.shape(), Shape{2})) {
    call.refuse(0, "a key from tj.random.key or split; vmap handles several");
  }
  Value keys[] = {elementAt(key, 0, 0), elementAt(key, 0, 1), {}};
  keys[2] = keys[0] ^ keys[1] ^ weakLike(key, 0x1BD11BDA);
  constexpr int rotations[] = {13, 15, 26, 6, 17, 29, 16, 24};
  Words words{keys[0], astype(counter, DType::UInt32) + keys[1]};
  for (int round = 0; round < 20; ++round) {
    const int rotation = rotations[round % 8];
    words.high = words.high + words.low;
    words.low = ((words.low << rotation) | (words.low >> (32 - rotation))) ^ words.high;
    if (round % 4 != 3) continue;
    const int injection = (round / 4) + 1;
    words.high = words.high + keys[injection % 3];
    words.low = words.low + (keys[(injection + 1) % 3] + injection);
  }
  return words;
}

// Counting flat, and reshaping last, gives kernels one long axis.
Words drawn(const Call& call) {
  const Shape shape = call.sizes(1);
  checkSizes(call.graph().symbols(), shape);
  return threefry(call, iota(call.graph(), elementCount(shape)));
}

Value bits(const Call& call) {
  const Words words = drawn(call);
  return words.high ^ words.low;
}

// From 0 up to 1, in steps of the dtype's epsilon.
Value fraction(const Call& call, int dtypeSlot) {
  const DType dtype = call.dtype(dtypeSlot);
  if (dtype == DType::Float32)
    return astype(astype(bits(call) >> 9, DType::Int32), dtype) * 0x1p-23;
  if (dtype != DType::Float64) {
    call.refuse(dtypeSlot, "'float32' or 'float64'");
  }
  const Words words = drawn(call);
  return astype(words.high, dtype) * 0x1p-32 + astype(words.low >> 12, dtype) * 0x1p-52;
}

void uniform(Call& call) {
  const Value unit = reshape(fraction(call, 4), call.sizes(1));
  if (!call.has(2) && !call.has(3)) return call.give(unit);
  const Value low = astype(call.operand(2, 0), unit.dtype());
  call.give(unit * (astype(call.operand(3, 1), unit.dtype()) - low) + low);
}

void normal(Call& call) {
  const Value unit = fraction(call, 2);
  // The interval starts just above -1, where erfinv is finite.
  const double start = (unit.dtype() == DType::Float32 ? 0x1p-24 : 0x1p-53) - 1;
  call.give(reshape(erfinv(unit * 2 + start) * std::numbers::sqrt2, call.sizes(1)));
}

void key(Call& call) {
  Graph& graph = call.graph();
  if (call.argument(0).kind == Argument::Kind::Tensor) {
    const Value seed = broadcastTo(call.indices(0), {});
    const Value high = byteSize(seed.dtype()) == 8 ? seed >> 32 : fullLike(seed, 0);
    return call.give(astype(stack(high, seed, 0), DType::UInt32));
  }
  const auto seed = static_cast<uint64_t>(call.integer(0));
  call.give(stack(constant(graph, static_cast<uint32_t>(seed >> 32U), DType::UInt32),
                  constant(graph, static_cast<uint32_t>(seed), DType::UInt32), 0));
}

Value keysAt(const Call& call, const Value& counter) {
  const Words words = threefry(call, counter);
  return stack(words.high, words.low, -1);
}

void split(Call& call) {
  const int64_t count = call.integer(1, 2);
  checkGraphSize(count);
  const Value keys = keysAt(call, iota(call.graph(), count));
  for (int64_t index = 0; index < count; ++index) call.give(elementAt(keys, 0, index));
}

constexpr Op rows[] = {
    /// The key of a seed. The same key always gives the same numbers.
    {"random.key", "seed: number | bigint | Tensor", key},
    /// Independent keys made from one, by default 2.
    {"random.split", "key: Operand, count?: Count -> Tensors<Count>", split},
    /// A key made from a key and an integer, such as a step count; a key for each of several.
    {"random.foldIn", "key: Operand, data: Indices",
     [](Call& call) { call.give(keysAt(call, call.indices(1))); }},
    /// Random uint32.
    {"random.bits", "key: Operand, shape?: Sizes",
     [](Call& call) { call.give(reshape(bits(call), call.sizes(1))); }},
    /// Uniform numbers from min up to max, by default 0 and 1.
    {"random.uniform",
     "key: Operand, shape?: Sizes, options?: { min?: Operand, max?: Operand, dtype?: DType }",
     uniform},
    /// Standard normal numbers.
    {"random.normal", "key: Operand, shape?: Sizes, options?: { dtype?: DType }", normal},
};

}  // namespace

constinit const Family randomFamily{rows, {}};

}  // namespace treejit::ops
