#include <catch2/catch_test_macros.hpp>

#include "base/text.h"
#include "formats/json.h"
#include "model/history.h"
#include "model/name_groups.h"
#include "model/tree_rows.h"
#include "model/value_diff.h"
#include "nest/path.h"

namespace treejit::inspector {
namespace {

std::shared_ptr<const Outline> outlineOf(std::string_view json) {
  return std::make_shared<const Outline>(capture::Value{"root", readJson(json)});
}

std::string listed(const TreeRows& tree) {
  return join(tree.rows(), " ", [&](NodeId node) { return tree.outline().label(node); });
}

constexpr std::string_view model =
    R"({"layers": [{"W": 1, "b": 2}, {"W": 3, "b": "hi"}], "rate": 0.5})";

}  // namespace

TEST_CASE("folding hides descendants, and a hidden node stands behind its ancestor") {
  TreeRows tree(outlineOf(model));
  CHECK(listed(tree) == "root layers 0 W b 1 W b rate");
  tree.setOpen(1, false, true);
  CHECK(listed(tree) == "root layers rate");
  CHECK(tree.rowOf(6) == 1);
  tree.reveal(6);
  CHECK(listed(tree) == "root layers 0 1 W b rate");
}

TEST_CASE("a search keeps matches with their ancestors, and leaves the folds as they were") {
  TreeRows tree(outlineOf(model));
  tree.setOpen(1, false, true);
  tree.search("w");
  CHECK(listed(tree) == "root layers 0 W 1 W");
  CHECK(tree.matchedTotals().leaves == 2);
  tree.search("ers[1].b");
  CHECK(listed(tree) == "root layers 1 b");
  tree.search("\"hi");
  CHECK(listed(tree) == "root layers 1 b");
  tree.search("nothing");
  CHECK(tree.rows().empty());
  tree.search("");
  CHECK(listed(tree) == "root layers rate");
}

TEST_CASE("an archive's names fold at dots and slashes, and stay whole in paths and searches") {
  Document flat =
      readJson(R"({"m.h.0.w": 1, "head/b": 2, "m.h.1.w": 3, "m.h.0.b": 4, "m.h.": 5, "bias": 6})");
  flat.format = FileFormat::Safetensors;
  TreeRows tree(groupedByName(std::make_shared<const Outline>(capture::Value{"root", flat})));
  CHECK(listed(tree) == R"(root m.h. 0. w b 1.w "" head/b bias)");
  CHECK(tree.outline().path(4) == R"(["m.h.0.b"])");
  CHECK(tree.outline().summary(4) == "4");
  CHECK(tree.outline().path(8) == "bias");
  tree.search("h.0.w");
  CHECK(listed(tree) == "root m.h. 0. w");
}

TEST_CASE("a diff pairs by key, and says which side lacks what") {
  const auto left =
      outlineOf(R"({"a": 1, "b": [1, 2], "c": "1", "d": 1.50, "id": 9007199254740993})");
  const auto right =
      outlineOf(R"({"id": 9007199254740992, "d": 1.5, "e": 0, "c": 1, "b": {"x": 1}})");
  const auto describe = [&](const DiffRow& row) {
    const bool onLeft = row.nodes.expected != noNode;
    return cat(std::string(1, "=~-+"[static_cast<int>(row.change)]),
               pathText((onLeft ? left : right)->structure(),
                        onLeft ? row.nodes.expected : row.nodes.actual, ""));
  };
  CHECK(join(diffValues(*left, *right).rows, " ", describe) == "-a ~b ~c =d ~id +e");
}

TEST_CASE("the history follows the latest retrace until the user chooses, and keeps programs") {
  capture::Activity activity;
  activity.functions = {{.id = 1, .traces = {{.number = 1, .start = 1}, {.number = 2, .start = 2}}},
                        {.id = 2, .traces = {{.number = 1, .start = 3}}}};
  capture::Activity first = activity;
  first.programs[{2, 1}] = std::make_shared<capture::Program>();
  History history;
  history.update(first);
  CHECK(history.selection() == capture::TraceKey{1, 2});

  history.select({2, 1});
  history.update(activity);
  CHECK(history.selection() == capture::TraceKey{2, 1});
  CHECK(history.program({2, 1}) != nullptr);

  activity.functions.pop_back();
  history.update(activity);
  CHECK(history.selection() == capture::TraceKey{1, 2});
  CHECK(history.activity().programs.empty());
}

TEST_CASE("signatures are compared by path, differences first") {
  const auto rows = compareSignatures({.signature = {{"x", "f"}, {"rate", "0.5"}, {"old", "1"}}},
                                      {.signature = {{"x", "f"}, {"rate", "0.25"}}});
  CHECK(join(rows, " ", [](const auto& row) {
          return cat(row.path, ":", row.before, ">", row.after);
        }) == "rate:0.5>0.25 old:1> x:f>f");
}

}  // namespace treejit::inspector
