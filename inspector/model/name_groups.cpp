#include "model/name_groups.h"

#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

namespace treejit::inspector {
namespace {

constexpr int maxGroupDepth = 16;

struct Entry {
  std::string_view name;
  int32_t leaf;
};

class Grouper {
 public:
  explicit Grouper(const capture::Value& flat) : flat_(&flat.document), grouped_(flat) {
    grouped_.keysAreParts = true;
    grouped_.document.leaves.clear();
  }

  capture::Value group(const std::vector<Entry>& entries) && {
    builder_.open(NodeKind::Object);
    addChildren(splitAt(entries, 0), 0, 0);
    grouped_.document.structure = builder_.close().finish();
    return std::move(grouped_);
  }

 private:
  struct Group {
    // Where the start that its names share ends.
    size_t end;
    std::vector<Entry> entries;
  };

  // By the part that follows `start`, in order of first appearance.
  static std::vector<Group> splitAt(const std::vector<Entry>& entries, size_t start) {
    std::vector<Group> groups;
    std::unordered_map<std::string_view, size_t> groupOfPart;
    for (const Entry& entry : entries) {
      const size_t separator = entry.name.find_first_of("./", start);
      const size_t end = separator == std::string_view::npos ? entry.name.size() : separator + 1;
      const auto [found, isNew] =
          groupOfPart.emplace(entry.name.substr(start, end - start), groups.size());
      if (isNew) groups.push_back({end, {}});
      groups[found->second].entries.push_back(entry);
    }
    return groups;
  }

  void addChildren(const std::vector<Group>& groups, size_t start, int depth) {
    for (const Group& group : groups) {
      if (group.entries.size() == 1 || depth == maxGroupDepth) {
        for (const Entry& entry : group.entries) {
          builder_.key(entry.name.substr(start)).leaf();
          grouped_.document.leaves.push_back(flat_->leaves[entry.leaf]);
        }
        continue;
      }
      // The names are distinct, so they part ways at last.
      size_t end = group.end;
      std::vector<Group> children = splitAt(group.entries, end);
      for (; children.size() == 1; children = splitAt(group.entries, end))
        end = children.front().end;
      builder_.key(group.entries.front().name.substr(start, end - start)).open(NodeKind::Object);
      addChildren(children, end, depth + 1);
      builder_.close();
    }
  }

  const Document* flat_;
  capture::Value grouped_;
  StructureBuilder builder_;
};

}  // namespace

std::shared_ptr<const Outline> groupedByName(const std::shared_ptr<const Outline>& outline) {
  const FileFormat format = outline->document().format;
  if (format != FileFormat::Safetensors && format != FileFormat::Npz) return outline;
  const Structure& structure = outline->structure();
  std::vector<Entry> entries;
  for (int32_t leaf = 0; leaf < structure.leafCount(); ++leaf) {
    entries.push_back({structure.key(structure.leafNode(leaf)).text, leaf});
  }
  return std::make_shared<const Outline>(Grouper(outline->value()).group(entries));
}

}  // namespace treejit::inspector
