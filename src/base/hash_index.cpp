#include "base/hash_index.h"

#include <algorithm>

#include "base/hash.h"

namespace treejit {

size_t HashIndex::placeOf(size_t key) const {
  return Hasher().add(key).value() & (slots_.size() - 1);
}

const HashIndex::Slot* HashIndex::seek(size_t key, const Slot* last) const {
  if (empty()) return nullptr;
  for (size_t place = last == nullptr ? placeOf(key) : last - slots_.data() + 1;; ++place) {
    const Slot& slot = slots_[place & (slots_.size() - 1)];
    if (slot.item == vacant) return nullptr;
    if (slot.key == key) return &slot;
  }
}

void HashIndex::add(size_t key, int item) {
  if (2 * count_ == slots_.size()) {
    std::vector<Slot> others(std::max<size_t>(16, 2 * slots_.size()));
    slots_.swap(others);
    count_ = 0;
    for (const Slot& slot : others) {
      if (slot.item != vacant) add(slot.key, slot.item);
    }
  }
  size_t place = placeOf(key);
  while (slots_[place].item != vacant) place = (place + 1) & (slots_.size() - 1);
  slots_[place] = {key, item};
  ++count_;
}

int& HashIndex::operator[](size_t key) {
  if (seek(key, nullptr) == nullptr) add(key, none);
  return slots_[seek(key, nullptr) - slots_.data()].item;
}

}  // namespace treejit
