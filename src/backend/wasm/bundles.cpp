#include "backend/wasm/bundles.h"

#include <array>

#include "base/hash.h"
#include "base/hash_index.h"

namespace treejit::wasm {
namespace {

using kernel::Access;
using kernel::Kernel;

// `accesses` has the access of each load or store, or -1 for one that cannot join others.
std::vector<Bundle> findBundles(const Kernel& kernel, int vectorAxis,
                                std::span<const int> accesses) {
  std::vector<Bundle> bundles(accesses.size());
  const auto keyOf = [](const Access& access, int64_t distance) {
    return Hasher().add(access.buffer).add(access.offset.constant() + distance).value();
  };
  HashIndex byPlace;
  for (int item = 0; item < std::ssize(accesses); ++item) {
    if (accesses[item] >= 0) byPlace.add(keyOf(kernel.accesses[accesses[item]], 0), item);
  }
  const auto neighbour = [&](const Access& access, int distance) {
    return byPlace.find(keyOf(access, distance), [&](int item) {
      const Access& other = kernel.accesses[accesses[item]];
      return bundles[item].empty() && other.buffer == access.buffer &&
             other.strides == access.strides && other.offset == access.offset + distance;
    });
  };
  for (int item = 0; item < std::ssize(accesses); ++item) {
    if (accesses[item] < 0 || !bundles[item].empty()) continue;
    const Access& access = kernel.accesses[accesses[item]];
    const Dim& stride = access.strides[vectorAxis];
    const int perVector = vectorBytes / byteSize(kernel.buffers[access.buffer]);
    if (perVector > 4 || (stride.isConstant() && stride.constant() < 2)) continue;
    // Either the members fill the stride, or they fill one vector at each position.
    const int size = stride == 2 || stride == 3 ? static_cast<int>(stride.constant()) : perVector;
    int first = 0;
    while (first > 1 - size && neighbour(access, first - 1) >= 0) --first;
    Bundle bundle;
    while (std::ssize(bundle) < size) {
      const int member = neighbour(access, first++);
      if (member < 0) break;
      bundle.push_back(member);
    }
    if (std::ssize(bundle) < size) continue;
    for (const int member : bundle) bundles[member] = bundle;
  }
  return bundles;
}

// Makes vectors out of single lanes of others, with the shuffles that are one instruction on x86.
class Mixer {
 public:
  struct Lane {
    Local vector;
    int index;
  };

  Mixer(Assembler& code, DType element) : code_(&code), isWide_(isWide(element)) {}

  Local mix(const std::array<Lane, 4>& lanes) {
    if (isWide_) {
      return code_->shuffle(lanes[0].vector, lanes[1].vector, {lanes[0].index, 2 + lanes[1].index},
                            8);
    }
    const Pair low = pair(lanes[0], lanes[1]);
    const Pair high = pair(lanes[2], lanes[3]);
    if (low.vector == high.vector && low.first == 0 && low.second == 1 && high.first == 2 &&
        high.second == 3) {
      return low.vector;
    }
    return code_->shuffle(low.vector, high.vector,
                          {low.first, low.second, 4 + high.first, 4 + high.second});
  }

 private:
  struct Pair {
    Local vector;
    int first;
    int second;
  };
  struct Zip {
    Local left;
    Local right;
    int start;
    Local result;
  };

  Pair pair(Lane left, Lane right) {
    if (left.vector == right.vector) return {left.vector, left.index, right.index};
    if (left.index != right.index) {
      const int other = 4 + right.index;
      return {code_->shuffle(left.vector, right.vector, {left.index, left.index, other, other}), 0,
              2};
    }
    const int start = left.index & 2;
    const int at = left.index % 2 * 2;
    for (const Zip& zip : zips_) {
      if (zip.left == left.vector && zip.right == right.vector && zip.start == start) {
        return {zip.result, at, at + 1};
      }
    }
    const Local result =
        code_->shuffle(left.vector, right.vector, {start, start + 4, start + 1, start + 5});
    zips_[zipCount_++ % zips_.size()] = {left.vector, right.vector, start, result};
    return {result, at, at + 1};
  }

  Assembler* code_;
  bool isWide_;
  // The latest ones: a transposition uses each of its four twice.
  std::array<Zip, 4> zips_{};
  size_t zipCount_ = 0;
};

// Elements are counted member by member, then lane by lane.
Spot spotOfElement(Assembler& code, Place place, int memberCount, int element) {
  place.offset += element % memberCount * byteSize(place.element);
  return spotOfLane(code, place, element / memberCount);
}

}  // namespace

Bundles::Bundles(const Kernel& kernel, const kernel::Schedule& schedule, int vectorAxis) {
  std::vector<int> loads;
  for (const kernel::Instruction& instruction : kernel.body) {
    const bool canJoin = vectorAxis >= 0 && instruction.opcode == kernel::Opcode::Load &&
                         instruction.operands[0] == kernel::noValue;
    loads.push_back(canJoin ? static_cast<int>(instruction.immediate) : -1);
  }
  std::vector<int> stores;
  for (const kernel::Store& store : kernel.stores) {
    // The members must be in one pass over the row.
    const bool isInLastPass = schedule.values[store.value].stage + 1 == std::ssize(schedule.stages);
    const bool canJoin = (!store.inRow || isInLastPass) && kernel.kind == kernel::Kind::Loop &&
                         store.offset == kernel::noValue && !store.accumulates;
    stores.push_back(canJoin ? store.access : -1);
  }
  ofValue = findBundles(kernel, vectorAxis, loads);
  ofStore = findBundles(kernel, vectorAxis, stores);
}

bool suitsBundles(DType element, Lanes lanes) {
  return !lanes.isPartial() && lanes.count * byteSize(element) % vectorBytes == 0;
}

std::vector<Vector> loadBundle(Assembler& code, const Place& place, int memberCount, int lanes) {
  std::vector<Vector> members(memberCount, blank(place.element, lanes));
  const int perPart = members[0].lanesPerPart();
  for (int part = 0; part < lanes / perPart; ++part) {
    std::array<Local, 4> loaded{};
    for (int vector = 0; vector < memberCount; ++vector) {
      const Spot spot =
          spotOfElement(code, place, memberCount, (part * memberCount + vector) * perPart);
      loaded[vector] = code.load(Op::V128Load, spot.address, spot.offset);
    }
    Mixer mixer(code, place.element);
    for (int member = 0; member < memberCount; ++member) {
      std::array<Mixer::Lane, 4> picks{};
      for (int lane = 0; lane < perPart; ++lane) {
        const int element = (lane * memberCount) + member;
        picks[lane] = {loaded[element / perPart], element % perPart};
      }
      members[member].parts[part] = mixer.mix(picks);
    }
  }
  return members;
}

void storeBundle(Assembler& code, const Place& place, std::span<const Vector> members, int lanes) {
  const auto memberCount = static_cast<int>(members.size());
  const int perPart = members[0].lanesPerPart();
  Mixer mixer(code, place.element);
  for (int first = 0; first < lanes * memberCount; first += perPart) {
    std::array<Mixer::Lane, 4> picks{};
    for (int slot = 0; slot < perPart; ++slot) {
      const int lane = (first + slot) / memberCount;
      picks[slot] = {members[(first + slot) % memberCount].part(lane / perPart), lane % perPart};
    }
    const Spot spot = spotOfElement(code, place, memberCount, first);
    code.store(Op::V128Store, spot.address, spot.offset, mixer.mix(picks));
  }
}

}  // namespace treejit::wasm
