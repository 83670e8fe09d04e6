#include "base/hash_index.h"

#include <catch2/catch_test_macros.hpp>

using treejit::HashIndex;

TEST_CASE("an index keeps every item as it grows, also under one key") {
  HashIndex index;
  const auto intern = [&](int item, int fresh) {
    return index.intern(item / 3, fresh, [&](int known) { return known == item; });
  };
  for (int item = 0; item < 1000; ++item) REQUIRE(intern(item, item) == item);
  for (int item = 0; item < 1000; ++item) REQUIRE(intern(item, 5000) == item);
  CHECK(index[400] == HashIndex::none);
  index[400] = 7;
  CHECK(index[400] == 7);
  index.clear();
  CHECK(index.find(0, [](int) { return true; }) == HashIndex::none);
}
