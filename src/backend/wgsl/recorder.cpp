#include "backend/wgsl/recorder.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "base/checked.h"

namespace treejit::wgsl {
namespace {

// What every device allows.
constexpr int64_t maxGroupsAlongAxis = 65535;
constexpr int64_t uniformAlignment = 256;
constexpr int64_t maxUniformBytes = 65536;

// Their uniforms take 128 MiB.
constexpr size_t maxDispatches = size_t{1} << 19U;
constexpr int64_t wordBytes = 4;
constexpr int64_t widestElement = 8;

Pass writeCopy(Library& library, DType unit) {
  return ShaderWriter({reading(unit), writing(unit)}, {"count"})
      .finish(library, cat(oneInvocationEach, "store1(position, load0(position));\n"));
}

Place wholeWordsAround(const Place& place) {
  const int64_t start = place.offset - (place.offset % wordBytes);
  return {place.buffer, start, roundUp(place.offset + place.bytes, wordBytes) - start};
}

void requireAddressable(int64_t count) {
  if (count <= std::numeric_limits<int32_t>::max()) return;
  fail(ErrorKind::Limit, "an operation spans ", count,
       " elements, and the limit is 2^31 - 1. Work in batches.");
}

}  // namespace

CopyPasses writeCopyPasses(Library& library) {
  return {writeCopy(library, DType::UInt32), writeCopy(library, DType::UInt8)};
}

void Recorder::grow(int buffer, int64_t bytes) {
  if (roundUp(bytes, wordBytes) > limits_->bufferBytes) {
    fail(ErrorKind::Limit, "this call needs a buffer of ", bytes,
         " bytes, and the GPU binds at most ", limits_->bufferBytes,
         ". Work in smaller batches, or on the CPU.");
  }
  list_.bufferBytes[buffer] = std::max(list_.bufferBytes[buffer], bytes);
}

Place Recorder::reserve(int64_t bytes) {
  const auto buffer = static_cast<int>(list_.bufferBytes.size());
  list_.bufferBytes.push_back(0);
  grow(buffer, bytes);
  return {buffer, 0, bytes};
}

Place Recorder::take(int64_t bytes) {
  if (idle_.empty()) return reserve(bytes);
  auto nearest = idle_.lower_bound(bytes);
  if (nearest == idle_.end()) --nearest;
  const int buffer = nearest->second;
  idle_.erase(nearest);
  grow(buffer, bytes);
  return {buffer, 0, bytes};
}

void Recorder::give(const Place& place) {
  idle_.emplace(list_.bufferBytes[place.buffer], place.buffer);
}

Place Recorder::extend(int buffer, int64_t bytes) {
  const int64_t offset = roundUp(list_.bufferBytes[buffer], widestElement);
  grow(buffer, offset + bytes);
  return {buffer, offset, bytes};
}

void Recorder::addUniforms(std::span<const int64_t> words) {
  for (const int64_t word : words) list_.uniforms.push_back(static_cast<uint32_t>(word));
}

void Recorder::dispatch(const Pass& pass, std::span<const Place> places, int64_t groups,
                        std::span<const int64_t> fields, std::span<const int64_t> parameters) {
  if (groups == 0) return;
  requireAddressable(groups);
  for (const int64_t field : fields) requireAddressable(field);
  if (list_.dispatches.size() >= maxDispatches) {
    fail(ErrorKind::Limit, "this call needs more than ", maxDispatches,
         " dispatches on the GPU. Make its loops shorter, or run it on the CPU.");
  }

  Dispatch dispatch{pass.shader};
  std::vector<int64_t> starts(places.size());
  std::vector<Place> stages;
  std::vector<std::pair<Place, Place>> copiesBack;
  for (const Pass::Binding& binding : pass.bindings) {
    if (binding.slots.size() == 1) {
      starts[binding.slots[0]] = places[binding.slots[0]].offset;
      dispatch.buffers.push_back(places[binding.slots[0]].buffer);
      continue;
    }
    const auto roomFor = [&](int slot) {
      return roundUp(wholeWordsAround(places[slot]).bytes, widestElement);
    };
    int64_t total = 0;
    for (const int slot : binding.slots) total += roomFor(slot);
    Place part = stages.emplace_back(take(total));
    dispatch.buffers.push_back(part.buffer);
    for (const int slot : binding.slots) {
      // A written buffer is copied in as well, since the pass may write only some of it.
      const Place words = wholeWordsAround(places[slot]);
      part.bytes = words.bytes;
      copy(words, part);
      if (binding.isWritten) copiesBack.emplace_back(part, words);
      starts[slot] = part.offset + (places[slot].offset - words.offset);
      part.offset += roomFor(slot);
    }
  }
  for (size_t slot = 0; slot < starts.size(); ++slot) starts[slot] /= byteSize(pass.elements[slot]);

  const auto alignUniforms = [&](int64_t bytes) {
    list_.uniforms.resize(roundUp(std::ssize(list_.uniforms), bytes / wordBytes));
    return std::ssize(list_.uniforms) * wordBytes;
  };
  dispatch.uniformOffset = static_cast<uint32_t>(alignUniforms(uniformAlignment));
  list_.uniforms.insert(list_.uniforms.end(), {0, static_cast<uint32_t>(groups)});
  addUniforms(fields);
  alignUniforms(4 * wordBytes);
  addUniforms(starts);
  addUniforms(parameters);
  const int64_t uniformBytes = alignUniforms(4 * wordBytes) - dispatch.uniformOffset;
  if (uniformBytes > maxUniformBytes) {
    fail(ErrorKind::Limit, "one kernel has ", parameters.size(),
         " different constants, more than the GPU takes. Put them in a tensor.");
  }
  list_.uniformBindingBytes =
      std::max(list_.uniformBindingBytes, static_cast<uint32_t>(uniformBytes));

  dispatch.groupsY = static_cast<uint32_t>(ceilDivide(groups, maxGroupsAlongAxis));
  dispatch.groupsX = static_cast<uint32_t>(ceilDivide(groups, dispatch.groupsY));
  list_.dispatches.push_back(std::move(dispatch));
  for (const auto& [from, to] : copiesBack) copy(from, to);
  for (const Place& stage : stages) give(stage);
}

void Recorder::dispatchEach(const Pass& pass, const std::vector<Place>& places, int64_t count,
                            std::vector<int64_t> fields, std::span<const int64_t> parameters) {
  fields.insert(fields.begin(), count);
  dispatch(pass, places, ceilDivide(count, groupSize), fields, parameters);
}

void Recorder::copy(const Place& from, const Place& to) {
  if (from.offset % wordBytes == 0 && to.offset % wordBytes == 0 && from.bytes % wordBytes == 0) {
    dispatchEach(copies_->words, {from, to}, from.bytes / wordBytes);
  } else {
    dispatchEach(copies_->bytes, {from, to}, from.bytes);
  }
}

void Recorder::requireTurns(int64_t turns) const {
  if (!limits_->loopTurns || turns <= *limits_->loopTurns) return;
  fail(ErrorKind::Limit, "this call has a loop of ", turns, " turns, and the GPU's driver allows ",
       *limits_->loopTurns, ". Run it on the CPU.");
}

LaunchList Recorder::finish() && {
  if (!list_.dispatches.empty()) {
    list_.uniforms.resize((list_.dispatches.back().uniformOffset + list_.uniformBindingBytes) /
                          wordBytes);
  }
  return std::move(list_);
}

}  // namespace treejit::wgsl
