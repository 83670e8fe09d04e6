#include "runtime/bound_call.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/checked.h"
#include "base/error.h"

namespace treejit {
namespace {

constexpr int64_t alignment = 16;
constexpr auto addressBytes = static_cast<int64_t>(sizeof(std::byte*));

std::byte** addressesAt(std::byte* place) { return reinterpret_cast<std::byte**>(place); }

int32_t sizeAt(const std::byte* place) {
  int32_t size = 0;
  std::memcpy(&size, place, sizeof size);
  return size;
}

size_t bufferBytes(const Plan& plan, int buffer, std::span<const int64_t> symbols) {
  return static_cast<size_t>(
      checkedByteCount(plan.buffers[buffer].dtype, plan.buffers[buffer].count.evaluate(symbols)));
}

void requireGuard(const Guard& guard, std::span<const int64_t> symbols) {
  if (guard.holds(symbols)) return;
  const Guard filledIn{guard.relation, guard.left.evaluate(symbols), guard.right.evaluate(symbols)};
  fail(ErrorKind::Shape,
       "forLoop: an element has a size that the compiled body cannot take: ", guard.cause,
       " needs ", filledIn.text(),
       ". Give the elements one size, as batch(n, { dropRemainder: true }) does.");
}

}  // namespace

BoundCall::BoundCall(const Step& step, std::span<const std::shared_ptr<const Program>> regions,
                     std::span<const int64_t> symbols, bool bindsLocals)
    : step_(&step) {
  const int64_t tableBytes = std::ssize(step.buffers) * addressBytes;
  reserve(tableBytes);
  if (step.kind == StepKind::While && !step.parameters.empty() && !bindsLocals) {
    unboundBody_ = regions[0];
    symbols_.assign(symbols.begin(), symbols.end());
    return;
  }
  for (const Dim& parameter : step.parameters) parameters_.push_back(parameter.evaluate(symbols));
  size_t workspaceBytes = 0;
  for (const std::shared_ptr<const Program>& program : regions) {
    const Plan& plan = *program->plan;
    const auto bytesOf = [&](int buffer) { return bufferBytes(plan, buffer, symbols); };
    Region region{&plan, BoundProgram(program, symbols)};
    for (int input = 0; input < plan.inputCount; ++input)
      region.inputBytes.push_back(bytesOf(input));
    for (int result = 0; result < std::ssize(plan.results); ++result) {
      region.resultBytes.push_back(bytesOf(plan.results[result]));
      // Outputs are numbered in the order of the results that first name them.
      const bool isFirst =
          plan.results[result] == plan.inputCount + std::ssize(region.firstResults);
      (isFirst ? region.firstResults : region.copiedResults).push_back(result);
    }
    workspaceBytes = std::max(workspaceBytes, region.program.workspaceBytes());
    regions_.push_back(std::move(region));
  }

  tensorsAt_ = reserve(tableBytes);
  resultsAt_ = reserve(tableBytes);
  for (int carry = 0; carry < step.carryCount; ++carry) {
    spareCarriesAt_.push_back(reserve(static_cast<int64_t>(regions_[0].resultBytes[carry])));
  }
  workspaceAt_ = reserve(static_cast<int64_t>(workspaceBytes));
}

size_t BoundCall::reserve(int64_t bytes) {
  return static_cast<size_t>(
      std::exchange(scratchBytes_, scratchBytes_ + roundUp(bytes, alignment)));
}

void BoundCall::runRegion(Region& region, std::byte** tensors, std::byte* const* results,
                          std::byte* workspace, const Host* host) {
  std::byte** output = tensors + region.plan->inputCount;
  for (const int result : region.firstResults) *output++ = results[result];
  region.program.run(tensors, workspace, host);
  for (const int result : region.copiedResults) {
    std::copy_n(tensors[region.plan->results[result]], region.resultBytes[result], results[result]);
  }
}

void BoundCall::run(std::byte* scratch, const Host* host) {
  std::byte** buffers = addressesAt(scratch);
  if (step_->kind == StepKind::Host) {
    ensure(host != nullptr, "a program that calls its host is given one");
    (*host)(step_->callback, {buffers, step_->buffers.size()}, parameters_);
  } else if (step_->kind == StepKind::Branch) {
    std::byte** tensors = addressesAt(scratch + tensorsAt_);
    std::copy_n(buffers + 1, step_->operandCount - 1, tensors);
    runRegion(regions_[*buffers[0] != std::byte{0} ? 0 : 1], tensors, buffers + step_->operandCount,
              scratch + workspaceAt_, host);
  } else if (unboundBody_) {
    runResizingLoop(buffers, host);
  } else {
    runLoop(scratch, host);
  }
}

// Each run of turns with equal sizes is a loop of its own, from the results to the results.
void BoundCall::runResizingLoop(std::byte* const* buffers, const Host* host) const {
  const Step& step = *step_;
  std::byte* const* finals = buffers + step.operandCount;
  for (int carry = 0; carry < step.carryCount; ++carry) {
    std::copy_n(buffers[carry], bufferBytes(*unboundBody_->plan, carry, symbols_), finals[carry]);
  }
  std::vector<int64_t> symbols = symbols_;
  std::vector<std::byte> room;
  while (*finals[0] != std::byte{0}) {
    for (size_t local = 0; local < step.parameters.size(); ++local) {
      const int32_t size = sizeAt(finals[local + 1]);
      ensure(size >= 0, "a local size is not negative");
      symbols[step.parameters[local].asSymbol().value_or(0)] = size;
    }
    for (const Guard& guard : step.guards) requireGuard(guard, symbols);
    BoundCall sized(step, {&unboundBody_, 1}, symbols, true);
    room.resize(std::max(room.size(), static_cast<size_t>(sized.scratchBytes() + alignment)));
    std::byte* scratch = room.data() + ((0 - reinterpret_cast<uintptr_t>(room.data())) % alignment);
    std::copy_n(buffers, step.buffers.size(), addressesAt(scratch));
    std::copy_n(finals, step.carryCount, addressesAt(scratch));
    sized.runLoop(scratch, host);
  }
}

bool BoundCall::continues(std::byte* const* carries) const {
  for (size_t local = 0; local < parameters_.size(); ++local) {
    if (sizeAt(carries[local + 1]) != parameters_[local]) return false;
  }
  return *carries[0] != std::byte{0};
}

void BoundCall::runLoop(std::byte* scratch, const Host* host) {
  const Step& step = *step_;
  Region& body = regions_[0];
  std::byte* const* operands = addressesAt(scratch);
  std::byte* const* finals = operands + step.operandCount;
  std::byte** tensors = addressesAt(scratch + tensorsAt_);
  std::byte** results = addressesAt(scratch + resultsAt_);
  std::copy_n(operands, step.operandCount, tensors);

  const bool isScan = step.kind == StepKind::Scan;
  const int64_t length = isScan ? parameters_[0] : 0;
  const auto resultCount = static_cast<int>(body.resultBytes.size());
  for (int64_t turn = 0; isScan ? turn < length : continues(tensors); ++turn) {
    const auto position = static_cast<size_t>(step.backwards ? length - 1 - turn : turn);
    // Carries alternate between two buffers, so that a scan's last turn writes its results. A
    // While's first turn does not, so its operands may be its results.
    const bool writesFinals = ((length - turn) & 1) != 0;
    for (int carry = 0; carry < step.carryCount; ++carry) {
      results[carry] = writesFinals ? finals[carry] : scratch + spareCarriesAt_[carry];
    }
    for (int input = step.carryCount; input < step.carryCount + step.sequenceCount; ++input) {
      tensors[input] = operands[input] + (position * body.inputBytes[input]);
    }
    for (int result = step.carryCount; result < resultCount; ++result) {
      results[result] = finals[result] + (position * body.resultBytes[result]);
    }
    runRegion(body, tensors, results, scratch + workspaceAt_, host);
    for (int carry = 0; carry < step.carryCount; ++carry) tensors[carry] = results[carry];
  }
  for (int carry = 0; carry < step.carryCount; ++carry) {
    if (tensors[carry] == finals[carry]) continue;
    std::copy_n(tensors[carry], body.resultBytes[carry], finals[carry]);
  }
}

}  // namespace treejit
