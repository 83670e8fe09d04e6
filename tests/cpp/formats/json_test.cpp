#include "formats/json.h"

#include <array>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cmath>

#include "base/error.h"
#include "formats/tensor_data.h"
#include "nest/path.h"

namespace treejit {
namespace {

using Catch::Matchers::ContainsSubstring;
using namespace std::string_literals;

Document parse(const std::string& bytes, std::string_view name = {}) {
  return readDocument(MemorySource(bytes), name);
}

std::string_view formatName(FileFormat format) {
  constexpr std::array names{"JSON", "JSON Lines", "safetensors", "npy", "npz"};
  return names.at(static_cast<size_t>(format));
}

std::string summary(const std::string& bytes, std::string_view name = {}) {
  const Document document = parse(bytes, name);
  return cat(formatName(document.format), " ", structureText(document.structure), " ",
             join(document.leaves, " ", [](const StoredLeaf& leaf) { return leaf.text; }));
}

TEST_CASE("JSON keeps its key order and the spelling of its numbers") {
  CHECK(summary(
            R"({"b": [1.50, -2, 18446744073709551615], "a": {"": null}, "c": [true, "\u00e9"]})") ==
        R"(JSON {b: [*, *, *], a: {"": *}, c: [*, *]} 1.50 -2 18446744073709551615 null true é)");
  CHECK(std::signbit(parse("-0").leaves[0].number));
}

TEST_CASE("JSON may have Python's special numbers") {
  const std::string text = R"([0, "NaN\"1", NaN, false, -Infinity,{"Infinity":Infinity}, 1e-2])";
  CHECK(summary(text) ==
        R"(JSON [*, *, *, *, *, {Infinity: *}, *] 0 NaN"1 NaN false -Infinity Infinity 1e-2)");
  CHECK(std::isnan(parse(text).leaves[2].number));
  CHECK(parse(text).leaves[4].number == -HUGE_VAL);
  CHECK_THROWS_AS(parse("[NaNa]"), Error);
}

TEST_CASE("encodings and line ends do not change JSON") {
  const std::string clean = summary("[\"😀\"]");
  CHECK(summary("\xef\xbb\xbf\r\n[\r\n\"😀\"\r\n]\r\n") == clean);
  CHECK(summary("\xff\xfe[\0\"\0\x3d\xd8\x00\xde\"\0]\0"s) == clean);
  CHECK(summary("\xfe\xff\0[\0\"\xd8\x3d\xde\x00\0\"\0]"s) == clean);
}

TEST_CASE("JSON Lines are an array") {
  for (const char* text : {"{\"a\":1}\nNaN\n", "\n{\"a\":1}\r\n\r\nNaN", "{\"a\":1}\rNaN\r"}) {
    CHECK(summary(text) == "JSON Lines [{a: *}, *] 1 NaN");
  }
  CHECK(summary("7\n") == "JSON * 7");
  CHECK(summary("7\n", "LOG.JSONL") == "JSON Lines [*] 7");
}

TEST_CASE("broken JSON gets a message that names the cause") {
  CHECK_THROWS_WITH(parse("[NaN,\n 1,]"), ContainsSubstring("line 2, column 4"));
  CHECK_THROWS_WITH(parse("1\r\n2\r\n[3"), ContainsSubstring("line 3, column 3"));
  CHECK_THROWS_WITH(parse(R"({"a": 1, "a": 2})"), ContainsSubstring("\"a\" appears twice"));
  CHECK_THROWS_WITH(parse("\"caf\xe9\""), ContainsSubstring("Save the file as UTF-8"));
  CHECK_THROWS_WITH(parse("1\0\x32"s), ContainsSubstring("zero bytes"));
  CHECK_THROWS_WITH(parse(std::string(100'000, '[')), ContainsSubstring("1000 deep"));
  CHECK_THROWS_WITH(parse("", "log.jsonl"), ContainsSubstring("empty"));
  CHECK_THROWS_WITH(parse("[1,]"), ContainsSubstring("trailing comma"));
  CHECK_THROWS_WITH(parse("{'a': 1}"), ContainsSubstring("double quotes"));
  CHECK_THROWS_WITH(parse(R"(["C:\Data"])"), ContainsSubstring("backslash twice"));
  CHECK_THROWS_WITH(parse("[\n1]\n[\n2]"), ContainsSubstring("several values"));
  CHECK_THROWS_WITH(parse("// note\n1"), ContainsSubstring("no comments"));
  CHECK_THROWS_WITH(parse("[\n1]", "log.jsonl"), ContainsSubstring("on each line"));
  CHECK_THROWS_WITH(parse("\x80\x04\x95"), ContainsSubstring("pickle"));
  CHECK_THROWS_WITH(parse("version https://git-lfs"), ContainsSubstring("git lfs pull"));
}

TEST_CASE("a rectangular array of numbers reads as a grid") {
  const NumberGrid grid = numberGridAt(parse(R"({"w": [[1, 2, 3], [4, 5, 6]]})"), 1).value();
  CHECK(grid.shape == std::vector<int64_t>{2, 3});
  CHECK(grid.values == std::vector<double>{1, 2, 3, 4, 5, 6});
  for (const char* text : {"1", "[]", "[[1], [2, 3]]", "[1, [2]]", "[[1], 2]", "[1, null]"}) {
    CHECK_FALSE(numberGridAt(parse(text), 0));
  }
}

}  // namespace
}  // namespace treejit
