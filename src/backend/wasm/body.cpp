#include "backend/wasm/body.h"

#include <algorithm>
#include <array>
#include <bit>

namespace treejit::wasm {

using kernel::noValue;
using kernel::Opcode;
using kernel::ValueId;

Body::Body(Arithmetic& arithmetic, Addresses& addresses, const kernel::Kernel& kernel,
           const kernel::Schedule& schedule, const Bundles& bundles, int vectorAxis)
    : arithmetic_(&arithmetic),
      addresses_(&addresses),
      kernel_(&kernel),
      schedule_(&schedule),
      bundles_(&bundles),
      vectorAxis_(vectorAxis),
      values_(kernel.body.size()),
      firstReaders_(kernel.body.size(), noValue),
      bundleSteps_(kernel.body.size()) {
  for (auto value = static_cast<ValueId>(kernel.body.size()); value-- > 0;) {
    const kernel::Instruction& instruction = kernel.body[value];
    if (instruction.opcode != Opcode::Load || instruction.operands[0] != noValue) {
      firstReaders_[value] = noValue;
    }
    for (const ValueId operand : instruction.operands) {
      if (operand != noValue) firstReaders_[operand] = value;
    }
  }
  for (const kernel::Instruction& instruction : kernel.body) {
    if (instruction.opcode == Opcode::Reduce) firstReaders_[instruction.operands[0]] = noValue;
  }
  for (const kernel::Store& store : kernel.stores) {
    firstReaders_[store.value] = noValue;
    if (store.offset != noValue) firstReaders_[store.offset] = noValue;
  }
}

void Body::enter(int axis, Scalar position, Lanes lanes) {
  addresses_->enter(axis, position);

  ++step_;
  if (axis == vectorAxis_) lanes_ = lanes;
}

void Body::leave(int axis) {
  addresses_->leave();
  if (axis == vectorAxis_) lanes_ = {};
}

int Body::depthOf(ValueId value) const {
  const kernel::Placement& placement = schedule_->values[value];
  return std::max<int>(std::bit_width(placement.axes),
                       placement.stage > 0 ? kernel_->parallelCount : 0);
}

void Body::guardRowLoads(Local shortestRowExtent) {
  shortestRowExtent_ = shortestRowExtent;
  isNeededWithoutRow_.resize(values_.size());
  const auto need = [&](ValueId value) {
    if (value != noValue) isNeededWithoutRow_[value] = 1;
  };
  for (const int store : schedule_->stores) {
    need(kernel_->stores[store].value);
    need(kernel_->stores[store].offset);
  }
  for (size_t value = values_.size(); value-- > 0;) {
    const kernel::Instruction& instruction = kernel_->body[value];
    if (isNeededWithoutRow_[value] == 0 || instruction.opcode == Opcode::Reduce) continue;
    for (const ValueId operand : instruction.operands) need(operand);
  }
}

int Body::lanesOf(ValueId value) const {
  const bool varies = vectorAxis_ >= 0 && (schedule_->values[value].axes >> vectorAxis_ & 1U) != 0;
  return varies ? lanes_.count : 0;
}

void Body::compute(ValueId value) { values_[value] = translate(value); }

Vector Body::translate(ValueId value) {
  const auto& [opcode, type, operands, immediate] = kernel_->body[value];
  std::array<Vector, 3> reread;
  const auto operand = [&](int slot) -> const Vector& {
    const ValueId source = operands[slot];
    if (kernel_->parameterCount <= mostHeld || kernel_->body[source].opcode != Opcode::Parameter) {
      return values_[source];
    }
    return reread[slot] = translate(source);
  };
  const auto number = static_cast<int>(immediate);
  switch (opcode) {
    case Opcode::Constant: return arithmetic_->constant(type, immediate);
    case Opcode::Parameter:
      return loadLanes(*arithmetic_, {type, argumentsLocal, addresses_->offsetOfParameter(number)},
                       {});
    case Opcode::Index:
      return arithmetic_->count(addresses_->positionAlong(number), lanesOf(value));
    case Opcode::Load: return load(value);
    case Opcode::Carry: return values_[value];
    case Opcode::Convert: return arithmetic_->convert(operand(0), type);
    case Opcode::Bitcast: return operand(0).as(type);
    case Opcode::MulAdd: return arithmetic_->multiplyAdd(operand(0), operand(1), operand(2));
    case Opcode::SelectRare:
      if (!isInRareBranch_) return selectRare(value);
      [[fallthrough]];
    case Opcode::Select: return arithmetic_->select(operand(0), operand(1), operand(2));
    default:
      return operands[1] == noValue ? arithmetic_->unary(opcode, operand(0))
                                    : arithmetic_->binary(opcode, operand(0), operand(1));
  }
}

Vector Body::load(ValueId value) {
  const kernel::Instruction& instruction = kernel_->body[value];
  Place place = addresses_->ofAccess(static_cast<int>(instruction.immediate));
  if (instruction.operands[0] != noValue) place.indices = &values_[instruction.operands[0]];
  const uint32_t axes = schedule_->values[value].axes;
  if (shortestRowExtent_ == Local::None || isNeededWithoutRow_[value] != 0 ||
      (axes & kernel_->reduceAxes()) != 0) {
    const bool isBundled = !bundles_->ofValue[value].empty() && suitsBundles(place.element, lanes_);
    return isBundled ? loadInBundle(value) : loadLanes(*arithmetic_, place, lanes_);
  }
  const Vector result =
      arithmetic_->variable(arithmetic_->constant(instruction.type, 0), lanesOf(value));
  arithmetic_->code().beginIf(Op::I32GtS, shortestRowExtent_, 0);
  arithmetic_->assign(result, loadLanes(*arithmetic_, place, lanes_));
  arithmetic_->code().end();
  return result;
}

Vector Body::loadInBundle(ValueId value) {
  const Bundle& bundle = bundles_->ofValue[value];
  if (bundleSteps_[bundle[0]] != step_) {
    bundleSteps_[bundle[0]] = step_;
    const Place place = addresses_->ofAccess(static_cast<int>(kernel_->body[bundle[0]].immediate));
    const std::vector<Vector> members =
        loadBundle(arithmetic_->code(), place, static_cast<int>(bundle.size()), lanes_.count);
    for (size_t member = 0; member < bundle.size(); ++member)
      values_[bundle[member]] = members[member];
  }
  return values_[value];
}

Vector Body::selectRare(ValueId value) {
  const auto& [condition, rare, usual] = kernel_->body[value].operands;
  const Vector result = arithmetic_->variable(values_[usual], lanesOf(value));
  arithmetic_->pushAny(values_[condition]);
  arithmetic_->code().beginRareIf();
  isInRareBranch_ = true;
  for (const ValueId needed : kernel::rareValues(*kernel_, *schedule_, value)) compute(needed);
  arithmetic_->assign(result, arithmetic_->select(values_[condition], values_[rare], result));
  isInRareBranch_ = false;
  arithmetic_->code().endRareIf();
  return result;
}

void Body::store(int number) {
  const Bundle& bundle = bundles_->ofStore[number];
  const kernel::Store& store = kernel_->stores[number];
  Place place = addresses_->ofAccess(store.access);
  if (bundle.empty() || !suitsBundles(place.element, lanes_)) {
    if (store.offset != noValue) place.indices = &values_[store.offset];
    storeLanes(*arithmetic_, place, lanes_, values_[store.value], store.accumulates);
  } else if (number == bundle[0]) {
    std::vector<Vector> members;
    for (const int member : bundle) members.push_back(values_[kernel_->stores[member].value]);
    storeBundle(arithmetic_->code(), place, members, lanes_.count);
  }
}

void Body::keep(ValueId value) {
  storeLanes(*arithmetic_, addresses_->ofKept(value), lanesOf(value) > 0 ? lanes_ : Lanes{},
             values_[value]);
}

void Body::reload(ValueId value) {
  values_[value] = loadLanes(*arithmetic_, addresses_->ofKept(value), lanes_);
}

}  // namespace treejit::wasm
