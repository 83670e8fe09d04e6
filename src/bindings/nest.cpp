// The cold paths of web/nest: each function takes structures as nest/serialize.h encodes them.
#include <emscripten/bind.h>
#include <emscripten/val.h>

#include <string>

#include "nest/compare.h"
#include "nest/path.h"
#include "nest/serialize.h"

namespace treejit {
namespace {

using emscripten::val;

std::string spellLeafPath(const std::string& bytes, int32_t leaf, const std::string& root) {
  return leafPath(decodeStructure(bytes), leaf, root);
}

std::string spellStructure(const std::string& bytes) {
  return structureText(decodeStructure(bytes));
}

void requireMatch(const std::string& expectedBytes, const std::string& actualBytes, bool isPrefix,
                  const std::string& root, const std::string& remedy) {
  const Structure expected = decodeStructure(expectedBytes);
  const Structure actual = decodeStructure(actualBytes);
  Comparison(expected, actual, isPrefix ? Match::Prefix : Match::ByKey).require(root, remedy);
}

void forEachDifference(const std::string& expectedBytes, const std::string& actualBytes,
                       const std::string& root, const val& report) {
  const Structure expected = decodeStructure(expectedBytes);
  const Structure actual = decodeStructure(actualBytes);
  const Comparison comparison(expected, actual);
  for (const Difference& difference : comparison.differences()) {
    report(static_cast<int>(difference.kind), comparison.path(difference, root),
           comparison.expectedText(difference), comparison.actualText(difference),
           comparison.mismatchText(difference, root));
  }
}

}  // namespace

EMSCRIPTEN_BINDINGS(nest) {
  emscripten::function("spellLeafPath", &spellLeafPath);
  emscripten::function("spellStructure", &spellStructure);
  emscripten::function("requireMatch", &requireMatch);
  emscripten::function("forEachDifference", &forEachDifference);
}

}  // namespace treejit
