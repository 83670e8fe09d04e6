#include "cli/shards.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "base/error.h"
#include "nest/path.h"

namespace treejit::cli {
namespace {

using native::Tree;
using native::TreeLeaf;

// Null unless the leaf is a spec whose axis 0 is open.
const AxisSpec* openRowsOf(const TreeLeaf& leaf) {
  const auto* spec = std::get_if<Spec>(&leaf);
  if (spec == nullptr || !spec->shape || spec->shape->empty()) return nullptr;
  return spec->shape->front().size ? nullptr : spec->shape->data();
}

bool isUnder(const std::string& name, const std::string& prefix) {
  return (name + "/").starts_with(prefix + "/");
}

// For each leaf of the signature.
std::vector<bool> splitLeaves(const Tree& signature, const Options& options) {
  const Structure& structure = signature.structure();
  std::vector<bool> splits;
  for (const TreeLeaf& leaf : signature.leaves()) {
    splits.push_back(options.shardedNames.empty() && openRowsOf(leaf) != nullptr);
  }
  for (const std::string& wanted : options.shardedNames) {
    bool isFound = false;
    for (int32_t leaf = 0; leaf < std::ssize(splits); ++leaf) {
      const std::string name = joinedPath(structure, structure.leafNode(leaf));
      if (openRowsOf(signature.leaves()[leaf]) == nullptr ||
          !(isUnder(name, wanted) || isUnder(name.substr(name.find('/') + 1), wanted))) {
        continue;
      }
      splits[leaf] = isFound = true;
    }
    if (isFound) continue;
    fail(ErrorKind::Value, "--shard=", wanted, " names no argument whose axis 0 is open.");
  }
  if (std::ranges::find(splits, true) != splits.end()) return splits;
  fail(ErrorKind::Shape,
       "no argument has an open axis 0 to split. Save the function from specs "
       "such as tj.specOf(data, { batch: true }).");
}

}  // namespace

Tree readShard(const native::Ranks& ranks, const native::LoadedFunction& function,
               std::span<const native::DataFile> files, const Options& options) {
  const std::vector<bool> splits = splitLeaves(function.signature, options);
  std::optional<int64_t> length;
  const auto read = [&](int32_t leaf, const native::DataFile& file, const StoredTensor& stored) {
    if (!splits[leaf] || stored.shape.empty()) return file.read(stored);
    if (length.value_or(stored.shape[0]) != stored.shape[0]) {
      failAt(ErrorKind::Shape, leafPath(function.signature.structure(), leaf, "args"), "it has ",
             stored.shape[0], " rows, and another argument ", length.value_or(0),
             ". Name those to split with --shard=NAME.");
    }
    return file.read(stored, ranks.rowsOf(length.emplace(stored.shape[0])));
  };
  return argumentsFrom(function.signature, files, read);
}

Tree combineShards(const native::Ranks& ranks, const native::LoadedFunction& function,
                   const Tree& results, const Options& options) {
  const std::vector<bool> splits = splitLeaves(function.signature, options);
  const native::Concrete trace = function.concrete(function.examples);
  std::vector<std::string> splitSizes;
  for (size_t leaf = 0; leaf < splits.size(); ++leaf) {
    const AxisSpec* rows = splits[leaf] ? openRowsOf(trace.signature.leaves()[leaf]) : nullptr;
    if (rows != nullptr) splitSizes.push_back(rows->name);
  }
  std::vector<TreeLeaf> leaves = results.leaves();
  for (int32_t leaf = 0; leaf < std::ssize(leaves); ++leaf) {
    if (std::holds_alternative<native::Static>(leaves[leaf])) continue;
    const AxisSpec* rows = openRowsOf(trace.outputSpecs.leaves()[leaf]);
    const bool followsRows =
        rows != nullptr && std::ranges::find(splitSizes, rows->name) != splitSizes.end();
    if (!followsRows && !options.sums) {
      failAt(ErrorKind::Shape, leafPath(results.structure(), leaf, "result"),
             "its axis 0 is not the one that was split, so it cannot be concatenated. If it is a "
             "sum over the rows, add --sum.");
    }
    const Tree own(leaves[leaf]);
    leaves[leaf] = (followsRows ? ranks.concat(own) : ranks.sum(own)).tensor();
  }
  return {results.structure(), std::move(leaves)};
}

}  // namespace treejit::cli
