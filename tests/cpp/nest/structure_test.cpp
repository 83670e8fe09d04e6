#include "nest/structure.h"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "base/error.h"
#include "nest/compare.h"
#include "nest/path.h"
#include "nest/serialize.h"

namespace treejit {
namespace {

using Catch::Matchers::ContainsSubstring;

Structure flat(NodeKind kind, std::initializer_list<const char*> keys) {
  StructureBuilder builder;
  builder.open(kind);
  for (const char* key : keys) builder.key(key).leaf();
  return builder.close().finish();
}

Structure object(std::initializer_list<const char*> keys) { return flat(NodeKind::Object, keys); }

Structure sample() {
  StructureBuilder builder;
  builder.open(NodeKind::Array).append(object({"w", "odd \"é\"😀"})).append(object({}));
  builder.open(NodeKind::Map).key(Key::literal("1n")).openClass("Point", "\"m\"").leaf();
  return builder.close().close().close().finish();
}

Structure chain(int depth) {
  StructureBuilder builder;
  for (int level = 0; level < depth; ++level) builder.open(NodeKind::Array);
  builder.leaf();
  for (int level = 0; level < depth; ++level) builder.close();
  return builder.finish();
}

std::string changes(const Structure& before, const Structure& after) {
  const Comparison comparison(before, after, Match::Exact);
  return join(comparison.differences(), "; ",
              [&](const Difference& found) { return comparison.changeText(found, "x"); });
}

TEST_CASE("a structure knows its nodes and their paths") {
  const Structure structure = sample();
  CHECK(structureText(structure) ==
        R"([{w: *, "odd \"é\"😀": *}, {}, Map {1n => Point("m") {*}}])");
  CHECK(structureText(structure, 0, 3) == "[{w: *, ...");
  CHECK(structure.leafCount() == 3);
  CHECK(structure.children(0) == std::vector<NodeId>{1, 4, 5});
  CHECK(structure.leafCount(4) == 0);
  CHECK(structure.child(1, Key::named("w")) == 2);
  CHECK(leafPath(structure, 0, "args") == "args[0].w");
  CHECK(leafPath(structure, 2, "args") == "args[2].get(1n)[0]");
  CHECK(leafPath(object({"w"}), 0, "") == "w");
  CHECK(joinedPath(structure, 2) == "0/w");
  CHECK(structure.subtree(4) == object({}));
  CHECK(structure.subtree(0).hash() == structure.hash());
  CHECK(structure.subtree(2) == Structure());
}

TEST_CASE("leaves pair by key") {
  const Structure first = object({"w", "b"});
  const Structure second = flat(NodeKind::NullPrototypeObject, {"b", "w"});
  const Comparison comparison(first, second);
  REQUIRE(comparison.matches());
  CHECK(second.firstLeaf(comparison.leaves()[0].actual) == 1);
  CHECK(second.firstLeaf(comparison.leaves()[1].actual) == 0);
}

TEST_CASE("an exact match sees key order and prototypes") {
  CHECK(changes(sample(), sample()).empty());
  CHECK(changes(object({"a", "b"}), object({"b", "a"})) ==
        "x changed from key order {a, b} to key order {b, a}");
  CHECK(changes(object({"a", "b"}), object({"b", "c"})) == "x.a was removed; x.c was added");
  CHECK_THAT(changes(object({}), flat(NodeKind::NullPrototypeObject, {})),
             ContainsSubstring("null-prototype"));
}

TEST_CASE("a prefix's leaves stand for subtrees") {
  const Structure shallow = chain(2);
  const Structure deep = chain(5);
  CHECK(Comparison(shallow, deep, Match::Prefix).leaves().at(0).actual == 2);
  CHECK_THROWS_WITH(Comparison(deep, shallow, Match::Prefix).require("x", "Fix it."),
                    "x[0][0]: expected an array of length 1, but got a leaf.\nFix it.");
}

TEST_CASE("a structure's depth is limited") {
  CHECK(chain(maxStructureDepth).leafCount() == 1);
  CHECK_THROWS_AS(chain(maxStructureDepth + 1), Error);
}

TEST_CASE("a structure survives as bytes, and broken bytes are refused") {
  const std::string bytes = encodeStructure(sample());
  CHECK(decodeStructure(bytes) == sample());
  CHECK(decodeStructure(encodeStructure(Structure())) == Structure());
  CHECK_THROWS_AS(decodeStructure(bytes + '\0'), Error);
  for (size_t length = 0; length < bytes.size(); ++length) {
    CHECK_THROWS_AS(decodeStructure(bytes.substr(0, length)), Error);
  }
}

}  // namespace
}  // namespace treejit
