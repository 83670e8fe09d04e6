#include "backend/wasm/addresses.h"

#include <optional>

namespace treejit::wasm {

using kernel::Access;

Addresses::Addresses(Assembler& code, const kernel::Kernel& kernel,
                     const kernel::Schedule& schedule, int vectorAxis, int keptLanes)
    : code_(&code),
      kernel_(&kernel),
      parameters_(kernel.parameterCount),
      positions_(kernel.extents.size()) {
  addAccesses(vectorAxis);
  addKept(schedule, vectorAxis, keptLanes);
}

int32_t Addresses::offsetOfParameter(int parameter) const {
  return static_cast<int32_t>((kernel_->buffers.size() + parameter) * sizeof(kernel::Word));
}

Scalar Addresses::size(const Dim& dim) {
  if (dim.isConstant()) return dim.constant();
  const int symbol = *dim.asSymbol();
  Scalar& local = parameters_[symbol];
  if (local == 0) local = code_->loadInteger(argumentsLocal, offsetOfParameter(symbol));
  return local;
}

Scalar Addresses::startOf(const Access& access) {
  const std::optional<int> symbol = access.offset.asSymbol();
  const Scalar offset = symbol
                            ? Scalar(code_->loadInteger(argumentsLocal, offsetOfParameter(*symbol)))
                            : access.offset.constant();
  const Scalar distance = code_->multiply(offset, byteSize(kernel_->buffers[access.buffer]));
  return code_->add(code_->loadInteger(argumentsLocal, access.buffer * sizeof(kernel::Word)),
                    distance);
}

void Addresses::addAccesses(int vectorAxis) {
  const std::vector<Access>& accesses = kernel_->accesses;
  // Without its operand, the address of such an access may lie anywhere.
  std::vector<uint8_t> isIndexed(accesses.size());
  for (const kernel::Instruction& instruction : kernel_->body) {
    if (instruction.opcode == kernel::Opcode::Load && instruction.operands[0] != kernel::noValue) {
      isIndexed[instruction.immediate] = 1;
    }
  }
  for (const kernel::Store& store : kernel_->stores) {
    if (store.offset != kernel::noValue) isIndexed[store.access] = 1;
  }

  // For each stream, its access of the lowest offset; for each buffer, the streams to share.
  std::vector<const Access*> leaders;
  std::vector<std::vector<int>> shared(kernel_->buffers.size());
  for (const Access& access : accesses) {
    const bool canShare = isIndexed[accesses_.size()] == 0 && access.offset.isConstant();
    auto stream = static_cast<int>(leaders.size());
    for (const int other : shared[access.buffer]) {
      if (canShare && leaders[other]->strides == access.strides) stream = other;
    }
    if (stream == std::ssize(leaders)) {
      leaders.push_back(&access);
      if (canShare) shared[access.buffer].push_back(stream);
    }
    if (access.offset.constant() < leaders[stream]->offset.constant()) leaders[stream] = &access;
    accesses_.push_back({stream});
  }

  for (const Access* leader : leaders) {
    Stream& stream = streams_.emplace_back(Stream{kernel_->buffers[leader->buffer]});
    for (const Dim& stride : leader->strides) {
      stream.strides.push_back(code_->multiply(size(stride), byteSize(stream.element)));
    }
    if (vectorAxis >= 0) stream.laneStep = stream.strides[vectorAxis];
    if (leaders.size() > mostHeld) stream.origin = leader;
    bases_.push_back(stream.origin == nullptr ? startOf(*leader) : 0);
  }
  for (size_t access = 0; access < accesses.size(); ++access) {
    Member& member = accesses_[access];
    member.offset =
        (accesses[access].offset.constant() - leaders[member.stream]->offset.constant()) *
        byteSize(streams_[member.stream].element);
  }
}

void Addresses::addKept(const kernel::Schedule& schedule, int vectorAxis, int keptLanes) {
  kept_.resize(schedule.values.size());
  Scalar start = scratchLocal;
  for (size_t value = 0; value < kept_.size(); ++value) {
    if (!schedule.values[value].kept) continue;
    Stream stream{kernel_->body[value].type, std::vector<Scalar>(kernel_->extents.size())};
    const int elementBytes = byteSize(stream.element);
    Scalar span = elementBytes * keptLanes;
    for (int axis = kernel_->axisCount(); axis-- > kernel_->parallelCount;) {
      if ((schedule.values[value].axes >> axis & 1U) == 0) continue;
      stream.strides[axis] = span;
      span = code_->multiply(span, size(kernel_->extents[axis]));
    }
    if ((schedule.values[value].axes >> vectorAxis & 1U) != 0) stream.laneStep = elementBytes;
    kept_[value].stream = static_cast<int>(streams_.size());
    streams_.push_back(stream);
    bases_.push_back(start);
    start = code_->add(start, span);
  }
}

void Addresses::enter(int axis, Scalar position) {
  positions_[axis] = position;
  Scalar stride;
  Scalar distance;
  for (const Stream& stream : streams_) {
    const Scalar own = stream.origin == nullptr ? stream.strides[axis] : 0;
    if (own != stride) distance = code_->multiply(position, own);
    stride = own;
    bases_.push_back(code_->add(bases_[bases_.size() - streams_.size()], distance));
  }
}

Place Addresses::placeOf(Member member) {
  const Stream& stream = streams_[member.stream];
  Scalar address = bases_[bases_.size() - streams_.size() + member.stream];
  if (stream.origin != nullptr) {
    address = startOf(*stream.origin);
    for (size_t axis = 0; axis < positions_.size(); ++axis) {
      address = code_->add(address, code_->multiply(positions_[axis], stream.strides[axis]));
    }
  }
  return {stream.element, address, member.offset, stream.laneStep};
}

}  // namespace treejit::wasm
