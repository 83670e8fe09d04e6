#include "function/trace.h"

#include <ctime>

namespace treejit {

std::optional<std::vector<int64_t>> Trace::solve(std::span<const int64_t> sizes) const {
  if (sizes.size() != pattern.size()) return std::nullopt;
  for (size_t axis = 0; axis < sizes.size(); ++axis) {
    if (pattern[axis].isConstant() && pattern[axis].constant() != sizes[axis]) return std::nullopt;
  }
  std::vector<int64_t> symbols(symbolNames.size(), -1);
  for (size_t axis = 0; axis < sizes.size(); ++axis) {
    if (pattern[axis].isConstant()) continue;
    int64_t& value = symbols[*pattern[axis].asSymbol()];
    if (sizes[axis] < 0 || (value >= 0 && value != sizes[axis])) return std::nullopt;
    value = sizes[axis];
  }
  return symbols;
}

const Guard* Trace::failedGuard(std::span<const int64_t> symbols) const {
  for (const Guard& guard : guards) {
    if (!guard.holds(symbols)) return &guard;
  }
  return nullptr;
}

std::vector<int64_t> Trace::exampleSymbols() const {
  std::vector<int64_t> symbols(symbolNames.size());
  size_t next = 0;
  for (const AxisPlace place : signature.axes()) {
    if (const std::optional<int> symbol = pattern[next++].asSymbol()) {
      symbols[*symbol] = signature.at(place).size.value_or(0).constant();
    }
  }
  return symbols;
}

Signature Trace::accepted() const {
  Signature general = signature;
  size_t next = 0;
  for (const AxisPlace place : signature.axes()) {
    const Dim& size = pattern[next++];
    (*general.leaves[place.leaf].spec.shape)[place.axis] =
        size.isConstant() ? AxisSpec{.size = size} : AxisSpec{.name = size.text(symbolNames)};
  }
  return general;
}

double milliseconds() {
  // std::chrono's clock would bring the text of every system error into the core.
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (static_cast<double>(now.tv_sec) * 1e3) + (static_cast<double>(now.tv_nsec) / 1e6);
}

}  // namespace treejit
