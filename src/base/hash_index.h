// Finds items, which the caller numbers and keeps, by a hash or a small integer. One type serves
// every table of the core, as each kind of hash map adds to its size and its time to start. It is
// one flat list, searched onwards from a key's place, so adding an item seldom allocates.
#pragma once

#include <cstddef>
#include <vector>

namespace treejit {

class HashIndex {
 public:
  static constexpr int none = -1;

  void add(size_t key, int item);
  void clear() { *this = {}; }
  [[nodiscard]] bool empty() const { return count_ == 0; }

  // An item under this key for which `matches` holds, or `none`.
  template <class Matches>
  [[nodiscard]] int find(size_t key, const Matches& matches) const {
    for (const Slot* slot = seek(key, nullptr); slot != nullptr; slot = seek(key, slot)) {
      if (matches(slot->item)) return slot->item;
    }
    return none;
  }

  // As `find`, but adds and gives `fresh` if nothing matches.
  template <class Matches>
  int intern(size_t key, int fresh, const Matches& matches) {
    const int known = find(key, matches);
    if (known != none) return known;
    add(key, fresh);
    return fresh;
  }

  // For keys that are not hashes: the one item under this key, which starts as `none`. The
  // reference holds until another key is added.
  int& operator[](size_t key);

 private:
  static constexpr int vacant = -2;

  struct Slot {
    size_t key = 0;
    int item = vacant;
  };

  [[nodiscard]] size_t placeOf(size_t key) const;
  // The next slot with this key after `last`, or the first; null if there is none.
  [[nodiscard]] const Slot* seek(size_t key, const Slot* last) const;

  // A power of two of them, at most half in use.
  std::vector<Slot> slots_;
  size_t count_ = 0;
};

}  // namespace treejit
