// Which fusion groups must run before which, kept free of cycles while groups still grow.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace treejit {

class GroupOrder {
 public:
  // Adds the next group, which runs before its readers.
  void add(std::span<const int> readers);
  // Makes `group` run before `readers`. Changes nothing and says no if one of them feeds it, or
  // if finding that out would take long.
  bool tryRunBefore(int group, std::span<const int> readers);
  // Groups come as they are needed, which keeps few temporaries alive.
  [[nodiscard]] std::vector<int> runningOrder() const;

 private:
  struct Entry {
    // A group is deeper than all that read it.
    int64_t depth = 0;
    std::vector<int> producers;
  };

  [[nodiscard]] int64_t deepest(std::span<const int> groups) const;
  void link(int group, std::span<const int> readers);

  std::vector<Entry> entries_;
};

}  // namespace treejit
