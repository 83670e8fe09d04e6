#include "base/error.h"

#include <catch2/catch_test_macros.hpp>
#include <string>

namespace treejit {

TEST_CASE("an error carries its kind, and its path both apart and in the message") {
  try {
    failAt(ErrorKind::Shape, "args[0].w", "expected rank ", 2);
  } catch (const Error& error) {
    CHECK(error.kind() == ErrorKind::Shape);
    CHECK(error.path() == "args[0].w");
    CHECK(std::string(error.what()) == "args[0].w: expected rank 2");
  }
}

}  // namespace treejit
