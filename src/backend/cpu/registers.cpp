// Linear-scan allocation. Reusing the register freed last keeps a kernel's blocks in the cache.
#include <algorithm>
#include <vector>

#include "backend/cpu/block_program.h"

namespace treejit::cpu {
namespace {

constexpr int unassigned = -1;

struct Life {
  int first = -1;
  int last = -1;
  int assigned = unassigned;
  uint8_t width = 0;
};

// A value that a row's steps take from outside lives through the whole pass.
std::vector<Life> livesOf(const BlockProgram& program) {
  std::vector<Life> lives(program.registerCount + 1);
  int begin = 0;
  for (size_t list = 0; list < program.listEnds.size(); ++list) {
    const int end = program.listEnds[list];
    for (int index = begin; index < end; ++index) {
      const BlockStep& step = program.steps[index];
      if (lives[step.target].first < 0) lives[step.target] = {index, index, unassigned, step.width};
      for (const int source : step.sources) {
        Life& life = lives[source];
        life.last = std::max(life.last, list % 2 == 0 && life.first < begin ? end : index);
      }
    }
    begin = end;
  }
  return lives;
}

}  // namespace

void allocateRegisters(BlockProgram& program) {
  std::vector<Life> lives = livesOf(program);
  const auto stepCount = static_cast<int>(program.steps.size());
  const int invariantEnd = program.listEnds[0];
  // The values that die at each step, as linked lists.
  std::vector<int> dying(stepCount + 1, noRegister);
  std::vector<int> nextDying(lives.size());
  for (int value = 1; value < std::ssize(lives); ++value) {
    if (lives[value].first < invariantEnd) continue;
    nextDying[value] = dying[lives[value].last];
    dying[lives[value].last] = value;
  }

  lives[noRegister].assigned = noRegister;
  program.blockCount = 1;
  std::vector<int> free;
  for (int index = invariantEnd; index < stepCount; ++index) {
    const BlockStep& step = program.steps[index];
    Life& target = lives[step.target];
    int donor = noRegister;
    if (target.assigned == unassigned) {
      for (const int source : step.sources) {
        const Life& life = lives[source];
        const bool diesHere = life.last == index && life.first >= invariantEnd;
        if (step.worksInPlace && source != noRegister && diesHere && life.width == step.width) {
          donor = source;
        }
      }
      if (donor == noRegister && free.empty()) free.push_back(program.blockCount++);
      target.assigned = donor == noRegister ? free.back() : lives[donor].assigned;
      if (donor == noRegister) free.pop_back();
    }
    for (int value = dying[index]; value != noRegister; value = nextDying[value]) {
      if (value != donor) free.push_back(lives[value].assigned);
    }
  }

  program.registerCount = program.blockCount;
  const auto rename = [&](int& value) {
    if (lives[value].assigned == unassigned) lives[value].assigned = program.registerCount++;
    value = lives[value].assigned;
  };
  for (BlockStep& step : program.steps) {
    rename(step.target);
    for (int& source : step.sources) rename(source);
  }
}

}  // namespace treejit::cpu
