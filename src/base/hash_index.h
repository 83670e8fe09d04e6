// Finds items, which the caller numbers and keeps, by a hash or a small integer. One type serves
// every table of the core, as each kind of hash map adds to its size and its time to start.
#pragma once

#include <cstddef>
#include <unordered_map>

namespace treejit {

class HashIndex {
 public:
  static constexpr int none = -1;

  void add(size_t key, int item) { items_.emplace(key, item); }
  void clear() { items_.clear(); }
  [[nodiscard]] bool empty() const { return items_.empty(); }

  // An item under this key for which `matches` holds, or `none`.
  template <class Matches>
  [[nodiscard]] int find(size_t key, const Matches& matches) const {
    for (auto [at, end] = items_.equal_range(key); at != end; ++at) {
      if (matches(at->second)) return at->second;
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

  // For keys that are not hashes: the one item under this key, which starts as `none`.
  int& operator[](size_t key) {
    const auto known = items_.find(key);
    return (known != items_.end() ? known : items_.emplace(key, none))->second;
  }

 private:
  std::unordered_multimap<size_t, int> items_;
};

}  // namespace treejit
