// The Operation for each opcode and type. Integers that behave alike share their code.
#include <type_traits>

#include "backend/cpu/targets.h"
#include "base/error.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/operations.cpp"
#include <hwy/foreach_target.h>

#include "backend/cpu/vectors_inl.h"

HWY_BEFORE_NAMESPACE();
namespace treejit::cpu::HWY_NAMESPACE {
namespace {

template <class T, Opcode opcode>
constexpr Operation plain = mapBlock<T, Compute<opcode>>;

template <class T, Opcode opcode>
void compare(std::byte* result, const Block& a, const Block& b, const Block& /*c*/, int groups) {
  const Tag<T> tag;
  const hn::RebindToUnsigned<Tag<T>> words;
  const hn::Rebind<uint8_t, Tag<T>> bytes;
  Block left = a;
  Block right = b;
  HWY_UNROLL(1)
  do {
    for (size_t lane = 0; lane < groupLanes; lane += hn::MaxLanes(tag)) {
      const auto x = lanesAt(tag, left.data, lane);
      const auto y = lanesAt(tag, right.data, lane);
      const auto holds = opcode == Opcode::Equal      ? hn::Eq(x, y)
                         : opcode == Opcode::NotEqual ? hn::Not(hn::Eq(x, y))
                         : opcode == Opcode::Less     ? hn::Lt(x, y)
                                                      : hn::Le(x, y);
      const auto ones = hn::IfThenElseZero(hn::RebindMask(words, holds), hn::Set(words, 1));
      setLanes(bytes, result, lane, hn::TruncateTo(bytes, ones));
    }
    left.data += left.step;
    right.data += right.step;
    result += groupLanes;
  } while (--groups > 0);
}

template <class T>
void choose(std::byte* result, const Block& a, const Block& b, const Block& c, int groups) {
  const Tag<T> tag;
  const hn::Rebind<uint8_t, Tag<T>> bytes;
  Block condition = a;
  Block yes = b;
  Block no = c;
  HWY_UNROLL(1)
  do {
    for (size_t lane = 0; lane < groupLanes; lane += hn::MaxLanes(tag)) {
      const auto isFalse =
          hn::Eq(hn::PromoteTo(tag, lanesAt(bytes, condition.data, lane)), hn::Zero(tag));
      setLanes(tag, result, lane,
               hn::IfThenElse(isFalse, lanesAt(tag, no.data, lane), lanesAt(tag, yes.data, lane)));
    }
    condition.data += condition.step;
    yes.data += yes.step;
    no.data += no.step;
    result += groupLanes * sizeof(T);
  } while (--groups > 0);
}

template <class T, Opcode opcode>
T computeLane(T a, T b) {
  using Unsigned = std::make_unsigned_t<T>;
  const auto count = static_cast<unsigned>(b) % (8 * sizeof(T));
  if (opcode == Opcode::ShiftLeft) return static_cast<T>(static_cast<Unsigned>(a) << count);
  if (opcode == Opcode::ShiftRight) return a >> count;
  if (b == 0) return 0;
  if (std::is_signed_v<T> && b == static_cast<T>(-1)) {
    return opcode == Opcode::Div ? static_cast<T>(0 - static_cast<Unsigned>(a)) : 0;
  }
  return opcode == Opcode::Div ? a / b : a % b;
}

// For what vector units do not offer.
template <class T, Opcode opcode>
void mapLanes(std::byte* result, const Block& a, const Block& b, const Block& /*c*/, int groups) {
  const int leftMask = a.step == 0 ? groupLanes - 1 : -1;
  const int rightMask = b.step == 0 ? groupLanes - 1 : -1;
  const T* left = reinterpret_cast<const T*>(a.data);
  const T* right = reinterpret_cast<const T*>(b.data);
  HWY_UNROLL(1)
  for (int lane = 0; lane < groups * groupLanes; ++lane) {
    reinterpret_cast<T*>(result)[lane] =
        computeLane<T, opcode>(left[lane & leftMask], right[lane & rightMask]);
  }
}

template <class T, Opcode opcode>
void shift(std::byte* result, const Block& a, const Block& b, const Block& c, int groups) {
  if (b.step != 0) {
    mapLanes<T, opcode>(result, a, b, c, groups);
    return;
  }
  const Tag<T> tag;
  const auto count = static_cast<int>(static_cast<size_t>(*b.data) % (8 * sizeof(T)));
  const std::byte* values = a.data;
  HWY_UNROLL(1)
  for (int lane = 0; lane < groups * groupLanes; lane += hn::MaxLanes(tag)) {
    const auto x = lanesAt(tag, values, lane);
    setLanes(
        tag, result, lane,
        opcode == Opcode::ShiftLeft ? hn::ShiftLeftSame(x, count) : hn::ShiftRightSame(x, count));
  }
}

template <class T>
Operation orderOperation(Opcode opcode) {
  using enum Opcode;
  switch (opcode) {
    case Min: return plain<T, Min>;
    case Max: return plain<T, Max>;
    case Less: return compare<T, Less>;
    case LessEqual: return compare<T, LessEqual>;
    default: failInvariant("an opcode suits its type");
  }
}

template <class T>
Operation floatOperation(Opcode opcode) {
  using enum Opcode;
  switch (opcode) {
    case Neg: return plain<T, Neg>;
    case Abs: return plain<T, Abs>;
    case Sqrt: return plain<T, Sqrt>;
    case Floor: return plain<T, Floor>;
    case Ceil: return plain<T, Ceil>;
    case Trunc: return plain<T, Trunc>;
    case RoundEven: return plain<T, RoundEven>;
    case Add: return plain<T, Add>;
    case Sub: return plain<T, Sub>;
    case Mul: return plain<T, Mul>;
    case Div: return plain<T, Div>;
    case PseudoMin: return plain<T, PseudoMin>;
    case PseudoMax: return plain<T, PseudoMax>;
    case MulAdd: return plain<T, MulAdd>;
    case Equal: return compare<T, Equal>;
    case NotEqual: return compare<T, NotEqual>;
    case Select: return choose<hwy::MakeUnsigned<T>>;
    default: return orderOperation<T>(opcode);
  }
}

template <class T>
Operation integerOperation(Opcode opcode) {
  using enum Opcode;
  using Unsigned = std::make_unsigned_t<T>;
  using Signed = std::make_signed_t<T>;
  switch (opcode) {
    case Neg: return plain<Signed, Neg>;
    case Abs: return plain<Signed, Abs>;
    case Add: return plain<Unsigned, Add>;
    case Sub: return plain<Unsigned, Sub>;
    case Mul: return plain<Unsigned, Mul>;
    case Div: return mapLanes<T, Div>;
    case Rem: return mapLanes<T, Rem>;
    case Not: return plain<Unsigned, Not>;
    case And: return plain<Unsigned, And>;
    case Or: return plain<Unsigned, Or>;
    case Xor: return plain<Unsigned, Xor>;
    case ShiftLeft: return shift<Unsigned, ShiftLeft>;
    case ShiftRight: return shift<T, ShiftRight>;
    case Equal: return compare<Unsigned, Equal>;
    case NotEqual: return compare<Unsigned, NotEqual>;
    case Select: return choose<Unsigned>;
    default: return orderOperation<T>(opcode);
  }
}

struct NotBool {
  template <class V>
  static HWY_INLINE V of(V a, V /*b*/, V /*c*/) {
    return hn::Xor(a, hn::Set(hn::DFromV<V>(), 1));
  }
};

struct ChooseBool {
  template <class V>
  static HWY_INLINE V of(V condition, V yes, V no) {
    return hn::Or(hn::And(condition, yes), hn::AndNot(condition, no));
  }
};

Operation boolOperation(Opcode opcode) {
  using enum Opcode;
  switch (opcode) {
    case Not: return mapBlock<uint8_t, NotBool>;
    case And: return plain<uint8_t, And>;
    case Or: return plain<uint8_t, Or>;
    case Xor: return plain<uint8_t, Xor>;
    case Select: return mapBlock<uint8_t, ChooseBool>;
    default: failInvariant("an opcode suits its type");
  }
}

struct RoundingError {
  template <class V>
  static HWY_INLINE V of(V sum, V term, V /*c*/) {
    const V error = hn::Sub(hn::Sub(hn::Add(sum, term), sum), term);
    return hn::IfThenElseZero(hn::IsFinite(error), error);
  }
};

}  // namespace

Operation operationFor(Opcode opcode, DType type) {
  switch (type) {
    case DType::Float32: return floatOperation<float>(opcode);
    case DType::Float64: return floatOperation<double>(opcode);
    case DType::Int32: return integerOperation<int32_t>(opcode);
    case DType::UInt32: return integerOperation<uint32_t>(opcode);
    case DType::Int64: return integerOperation<int64_t>(opcode);
    case DType::UInt64: return integerOperation<uint64_t>(opcode);
    default: return boolOperation(opcode);
  }
}

Operation roundingErrorFor(DType type) {
  return type == DType::Float32 ? mapBlock<float, RoundingError> : mapBlock<double, RoundingError>;
}

}  // namespace treejit::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace treejit::cpu {

HWY_EXPORT(operationFor);
HWY_EXPORT(roundingErrorFor);

Operation findOperation(kernel::Opcode opcode, DType type) {
  return HWY_DYNAMIC_DISPATCH(operationFor)(opcode, type);
}

Operation findRoundingError(DType type) { return HWY_DYNAMIC_DISPATCH(roundingErrorFor)(type); }

}  // namespace treejit::cpu
#endif
