#include "backend/wasm/locals.h"

#include <algorithm>
#include <array>
#include <vector>

namespace treejit::wasm {
namespace {

// Leaves a value on the stack when the next instruction is its only reader.
void dropTemporaries(Function& function, size_t localCount) {
  std::vector<Code>& code = function.code;
  std::vector<int> mentions(localCount);
  for (const Code& item : code) {
    if (namesLocal(item.op)) ++mentions[item.value];
  }
  size_t kept = 0;
  for (const Code item : code) {
    const bool readsBack = item.op == Op::LocalGet && kept > 0 &&
                           code[kept - 1].op == Op::LocalSet && code[kept - 1].value == item.value;
    if (!readsBack) {
      code[kept++] = item;
    } else if (mentions[item.value] == 2) {
      --kept;
    } else {
      code[kept - 1].op = Op::LocalTee;
    }
  }
  code.resize(kept);
}

// For each local, the position after which it is dead. One that enters a loop lives to its end.
std::vector<int> findDeaths(const std::vector<Code>& code, size_t localCount) {
  const auto size = static_cast<int>(code.size());
  std::vector<int> blockEnds(size);
  std::vector<int> open;
  for (int at = 0; at < size; ++at) {
    if (opensBlock(code[at].op)) open.push_back(at);
    if (code[at].op != Op::End) continue;
    blockEnds[open.back()] = at;
    open.pop_back();
  }
  std::vector<int> births(localCount, size);
  std::vector<int> deaths(localCount);
  for (int at = 0; at < size; ++at) {
    if (code[at].op == Op::Loop) open.push_back(at);
    if (!open.empty() && blockEnds[open.back()] == at) open.pop_back();
    if (!namesLocal(code[at].op)) continue;
    const int local = code[at].value;
    births[local] = std::min(births[local], at);
    const auto entered = std::ranges::upper_bound(open, births[local]);
    deaths[local] = std::max(deaths[local], entered == open.end() ? at : blockEnds[*entered]);
  }
  return deaths;
}

}  // namespace

void shareLocals(Function& function, std::span<const uint8_t> isVector) {
  dropTemporaries(function, isVector.size());
  std::vector<Code>& code = function.code;
  const std::vector<int> deaths = findDeaths(code, isVector.size());
  const auto isShared = [&](const Code& item) {
    return namesLocal(item.op) && item.value >= function.parameterCount;
  };

  // The locals that die at each position form a linked list.
  std::vector<int> firstDying(code.size(), -1);
  std::vector<int> nextDying(isVector.size());
  std::vector<int> slots(isVector.size(), -1);
  std::array<std::vector<int>, 2> free;
  std::array<int, 2> counts{};
  for (size_t at = 0; at < code.size(); ++at) {
    const int local = code[at].value;
    if (isShared(code[at]) && slots[local] < 0) {
      std::vector<int>& spare = free[isVector[local]];
      if (spare.empty()) spare.push_back(counts[isVector[local]]++);
      slots[local] = spare.back();
      spare.pop_back();
      nextDying[local] = firstDying[deaths[local]];
      firstDying[deaths[local]] = local;
    }
    for (int dying = firstDying[at]; dying >= 0; dying = nextDying[dying]) {
      free[isVector[dying]].push_back(slots[dying]);
    }
  }
  function.integerCount = counts[0];
  function.vectorCount = counts[1];
  for (Code& item : code) {
    if (!isShared(item)) continue;
    item.value = function.parameterCount + (isVector[item.value] * counts[0]) + slots[item.value];
  }
}

}  // namespace treejit::wasm
