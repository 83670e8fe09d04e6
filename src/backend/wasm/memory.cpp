#include "backend/wasm/memory.h"

#include <algorithm>
#include <bit>

#include "kernel/kernel.h"

namespace treejit::wasm {
namespace {

using kernel::Opcode;

// The form of a lane or splat instruction for so many bytes, given the form for one byte.
Op sized(Op oneByte, int bytes) { return oneByte + std::countr_zero(static_cast<unsigned>(bytes)); }

class Transfer {
 public:
  Transfer(Arithmetic& arithmetic, const Place& place, Lanes lanes)
      : arithmetic_(&arithmetic),
        code_(&arithmetic.code()),
        place_(place),
        lanes_(lanes),
        size_(byteSize(place.element)),
        perPart_(size_ == 8 ? 2 : 4) {
    if (place.indices == nullptr) return;
    const Vector places = arithmetic.number(DType::Int32, std::countr_zero(size_ + 0U));
    distances_ = arithmetic.binary(Opcode::ShiftLeft, *place.indices, places);
    if (!distances_.isUniform()) return;
    place_.address = code_->add(place.address, distanceOf(0));
    place_.indices = nullptr;
  }

  Vector load() {
    const bool isUniform = place_.step == 0 && place_.indices == nullptr;
    if (isUniform) lanes_ = {};
    Vector result = blank(kernel::valueTypeOf(place_.element), isUniform ? 0 : lanes_.count);
    if (isWholeByteVector() && place_.element != DType::Int8) return spreadBytes(result);
    for (int part = 0; part < result.partCount(); ++part) {
      result.parts[part] = widen(loadPart(part * perPart_));
    }
    return result;
  }

  void store(const Vector& value, bool accumulates) {
    const bool isBool = value.type == DType::Bool;
    const Opcode combiner = isBool ? Opcode::Or : Opcode::Add;
    if (accumulates && isContiguous()) {
      store(arithmetic_->binary(combiner, load(), value), false);
      return;
    }
    if (isBool && isWholeByteVector()) {
      storeMaskBytes(arithmetic_->resizeMask(value, false));
      return;
    }
    const Vector data = isBool ? arithmetic_->convert(value, DType::Int32) : value;
    for (int first = 0; first < lanes_.count; first += perPart_) {
      const Local part = data.part(first / perPart_);
      const int run = runFrom(first);
      if (run > 1) storeRun(first, run, part);
      forLanes(first, run > 1 ? run : 0, [&](int slot) {
        const Spot spot = spotOf(first + slot);
        Local source = part;
        if (accumulates) {
          const Local old =
              code_->load(sized(Op::V128Load8Splat, size_), spot.address, spot.offset);
          source = arithmetic_->binary(combiner, uniform(data.type, old), uniform(data.type, part))
                       .part(0);
        }
        code_->store(sized(Op::V128Store8Lane, size_), spot.address, spot.offset, source,
                     slot * data.laneBytes() / size_);
      });
    }
  }

 private:
  [[nodiscard]] bool isContiguous() const {
    return place_.step == size_ && place_.indices == nullptr;
  }

  [[nodiscard]] bool isWholeByteVector() const {
    return size_ == 1 && isContiguous() && !lanes_.isPartial() && lanes_.count == vectorBytes;
  }

  // Whether every lane of the part that starts here exists, at a fixed step.
  [[nodiscard]] bool isRegular(int first) const {
    return !lanes_.isPartial() && first + perPart_ <= lanes_.count && place_.indices == nullptr;
  }

  // How many lanes from this one on a single instruction can move.
  [[nodiscard]] int runFrom(int first) const {
    if (!isContiguous() || lanes_.isPartial()) return 1;
    return static_cast<int>(std::bit_floor(std::min(perPart_, lanes_.count - first) + 0U));
  }

  Local distanceOf(int lane) {
    code_->push(distances_.part(lane / 4));
    code_->emit(Op::I32x4ExtractLane, 0, lane % 4);
    return code_->popInteger();
  }

  Spot spotOf(int lane) {
    Spot spot = spotOfLane(*code_, place_, lane);
    if (place_.indices != nullptr) {
      // The address may be invalid until the index is added.
      spot = {code_->add(code_->add(spot.address, spot.offset), distanceOf(lane)), 0};
    }
    return spot;
  }

  // Visits the slots of the part that starts at lane `first`, from `slot` on, while they exist.
  template <class Visit>
  void forLanes(int first, int slot, const Visit& visit) {
    if (lanes_.isPartial()) code_->emit(Op::Block);
    for (; slot < std::min(perPart_, lanes_.count - first); ++slot) {
      if (lanes_.isPartial() && first + slot > 0) {
        code_->branchIf(Op::I32LeS, lanes_.active, first + slot);
      }
      visit(slot);
    }
    if (lanes_.isPartial()) code_->end();
  }

  Local loadWhole(int lane) {
    const Spot spot = spotOf(lane);
    return code_->load(Op::V128Load, spot.address, spot.offset);
  }

  // Narrow elements come packed into the low bytes.
  Local loadPart(int first) {
    if (size_ >= 4 && isRegular(first)) {
      if (place_.step == size_) return loadWhole(first);
      if (place_.step == -size_) {
        const Local whole = loadWhole(first + perPart_ - 1);
        return code_->shuffle(whole, whole, {perPart_ - 1, perPart_ - 2, 1, 0}, size_);
      }
    }
    if (size_ == 4 && isRegular(first) && (place_.step == 8 || place_.step == 12)) {
      // Each vector holds two lanes, and the second one ends with the last lane.
      const int gap = place_.step.number() / 4;
      const Spot spot = spotOf(first);
      const Local high = code_->load(Op::V128Load, spot.address, spot.offset + (12 * gap) - 12);
      return code_->shuffle(loadWhole(first), high, {0, gap, 7 - gap, 7});
    }
    const int run = runFrom(first);
    // Only lane 0 of a partial step is sure to exist.
    const int sure = lanes_.isPartial() ? 0 : first;
    const Spot start = spotOf(sure);
    const Local part =
        code_->load(sized(Op::V128Load8Splat, run * size_), start.address, start.offset);
    forLanes(first, sure == first ? run : 0, [&](int slot) {
      const Spot spot = spotOf(first + slot);
      code_->store(sized(Op::V128Load8Lane, size_), spot.address, spot.offset, part, slot);
      code_->pop(part);
    });
    return part;
  }

  Local widen(Local packed) {
    const int sign = isSigned(place_.element) ? 0 : 2;
    if (size_ == 1) packed = code_->vector(Op::I16x8ExtendLowI8x16S + sign, packed);
    if (size_ <= 2) packed = code_->vector(Op::I32x4ExtendLowI16x8S + sign, packed);
    return place_.element == DType::Bool ? code_->vector(Op::I32x4Neg, packed) : packed;
  }

  // Interleaves with zeros, or a mask with itself. These shuffles are single instructions.
  Vector spreadBytes(Vector result) {
    const bool isBool = place_.element == DType::Bool;
    const auto widened = [&](Local packed, Bits picks, bool takesHigh) {
      for (uint64_t& half : picks) half += takesHigh ? 0x0808080808080808U : 0;
      const Local other = isBool ? packed : arithmetic_->constant(DType::Int32, 0).part(0);
      return code_->shuffleBytes(packed, other, picks);
    };
    const Local bytes = isBool ? code_->vector(Op::I8x16Neg, loadWhole(0)) : loadWhole(0);
    for (int part = 0; part < 4; part += 2) {
      const Local pairs = widened(bytes, {0x1303120211011000U, 0x1707160615051404U}, part > 0);
      for (const int half : {0, 1}) {
        result.parts[part + half] =
            widened(pairs, {0x1312030211100100U, 0x1716070615140504U}, half > 0);
      }
    }
    return result;
  }

  void storeMaskBytes(const Vector& mask) {
    const Local low = code_->vector(Op::I16x8NarrowI32x4S, mask.part(0), mask.part(1));
    const Local high = code_->vector(Op::I16x8NarrowI32x4S, mask.part(2), mask.part(3));
    const Local bytes =
        code_->vector(Op::I8x16Neg, code_->vector(Op::I8x16NarrowI16x8S, low, high));
    code_->store(Op::V128Store, place_.address, place_.offset, bytes);
  }

  void storeRun(int first, int run, Local part) {
    if (size_ < 4) {
      // Narrowing saturates, so the high bits go first.
      if (place_.element != DType::Bool) {
        const Vector lowBits = arithmetic_->constant(DType::Int32, (1U << (8 * size_)) - 1);
        part = code_->vector(Op::V128And, part, lowBits.part(0));
      }
      part = code_->vector(Op::I16x8NarrowI32x4U, part, part);
      if (size_ == 1) part = code_->vector(Op::I8x16NarrowI16x8U, part, part);
    }
    const Spot spot = spotOf(first);
    const int bytes = run * size_;
    code_->store(bytes == vectorBytes ? Op::V128Store : sized(Op::V128Store8Lane, bytes),
                 spot.address, spot.offset, part);
  }

  Arithmetic* arithmetic_;
  Assembler* code_;
  Place place_;
  Lanes lanes_;
  int size_;
  int perPart_;
  // The indices, in bytes.
  Vector distances_;
};

}  // namespace

Spot spotOfLane(Assembler& code, const Place& place, int lane) {
  const Scalar advance = code.multiply(place.step, lane);
  // A very long step backward wraps to a positive one, which an offset must not be.
  constexpr uint32_t longestStep = 1U << 24U;
  if (place.step.isConstant() && static_cast<uint32_t>(place.step.number()) <= longestStep) {
    return {place.address, code.add(place.offset, advance).number()};
  }
  return {code.add(place.address, advance), place.offset};
}

Vector loadLanes(Arithmetic& arithmetic, const Place& place, Lanes lanes) {
  return Transfer(arithmetic, place, lanes).load();
}

void storeLanes(Arithmetic& arithmetic, const Place& place, Lanes lanes, const Vector& value,
                bool accumulates) {
  Transfer(arithmetic, place, lanes).store(value, accumulates);
}

}  // namespace treejit::wasm
