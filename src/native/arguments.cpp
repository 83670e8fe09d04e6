// Finds a function's arguments in data files.
#include <map>
#include <vector>

#include "base/error.h"
#include "native/files.h"
#include "nest/path.h"

namespace treejit::native {
namespace {

struct Entry {
  const DataFile* file;
  const StoredLeaf* leaf;
};

using Entries = std::multimap<std::string, Entry>;

// An npy file's tensor has the file's name, without its folder and extension.
Entries entriesOf(std::span<const DataFile> files) {
  Entries entries;
  for (const DataFile& file : files) {
    const Document& document = file.document();
    for (int32_t leaf = 0; leaf < std::ssize(document.leaves); ++leaf) {
      std::string name(document.structure.key(document.structure.leafNode(leaf)).text);
      if (document.format == FileFormat::Npy) {
        name = file.path().substr(file.path().rfind('/') + 1);
        name = name.substr(0, name.rfind('.'));
      }
      entries.emplace(name, Entry{&file, &document.leaves[leaf]});
    }
  }
  return entries;
}

std::string listOf(const Entries& entries) {
  constexpr int mostShown = 12;
  std::string text;
  for (int shown = 0; const auto& entry : entries) {
    if (shown == mostShown) return text + ", ...";
    text += cat(shown++ == 0 ? "" : ", ", quotedText(entry.first));
  }
  return text.empty() ? "no tensors" : text;
}

std::string withoutPosition(const std::string& name) { return name.substr(name.find('/') + 1); }

}  // namespace

Tree argumentsFrom(const Tree& signature, std::span<const DataFile> files,
                   const TensorReader& reader) {
  const Structure& structure = signature.structure();
  std::vector<TreeLeaf> leaves = signature.leaves();
  std::map<int32_t, std::string> names;
  // How many leaves could mean each name.
  std::map<std::string, int> claims;
  for (int32_t leaf = 0; leaf < std::ssize(leaves); ++leaf) {
    if (!std::holds_alternative<Spec>(leaves[leaf])) continue;
    const std::string& name = names[leaf] = joinedPath(structure, structure.leafNode(leaf));
    ++claims[name];
    if (withoutPosition(name) != name) ++claims[withoutPosition(name)];
  }
  std::map<std::string, int32_t> owners;
  const Entries entries = entriesOf(files);
  for (const auto& [leaf, name] : names) {
    const std::string path = leafPath(structure, leaf, "args");
    auto found = entries.find(name);
    if (found == entries.end() && claims[withoutPosition(name)] == 1) {
      found = entries.find(withoutPosition(name));
    }
    if (names.size() == 1 && entries.size() == 1) found = entries.begin();
    if (found == entries.end()) {
      failAt(ErrorKind::Structure, path, "it needs a tensor named ", quotedText(name), ", of type ",
             std::get<Spec>(leaves[leaf]).text(), ", and the input has ", listOf(entries),
             ". Write it with save([...args]) from treejit/io.");
    }
    if (entries.count(found->first) > 1 || !owners.emplace(found->first, leaf).second) {
      failAt(ErrorKind::Structure, path, "the name ", quotedText(found->first),
             " is that of two inputs or two arguments. Rename one.");
    }
    const auto [file, entry] = found->second;
    if (entry->kind != LeafKind::Tensor) failAt(ErrorKind::Format, path, entry->text);
    const StoredTensor& stored = file->document().tensors[entry->tensor];
    leaves[leaf] = reader ? reader(leaf, *file, stored) : file->read(stored);
  }
  return {structure, std::move(leaves)};
}

}  // namespace treejit::native
