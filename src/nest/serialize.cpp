#include "nest/serialize.h"

#include <vector>

#include "base/error.h"
#include "base/leb128.h"
#include "nest/unicode.h"

namespace treejit {
namespace {

constexpr uint32_t keyKindFactor = 8;

void writeText(std::string& out, std::string_view text) {
  std::string codePoints;
  uint32_t count = 0;
  for (; !text.empty(); ++count) appendLeb128(codePoints, takeCodePoint(text));
  appendLeb128(out, count);
  out += codePoints;
}

void requireIntact(bool intact) {
  if (!intact) fail(ErrorKind::Format, "a stored structure is damaged. Save the file again.");
}

// Every number in a structure fits in four bytes of seven bits.
uint32_t takeNumber(std::string_view& bytes) {
  const std::optional<uint64_t> number = takeLeb128(bytes, 4);
  requireIntact(number.has_value());
  return static_cast<uint32_t>(number.value_or(0));
}

std::string takeText(std::string_view& bytes) {
  std::string text;
  for (uint32_t left = takeNumber(bytes); left > 0; --left) {
    const uint32_t codePoint = takeNumber(bytes);
    requireIntact(codePoint <= maxCodePoint);
    appendCodePoint(text, codePoint);
  }
  return text;
}

NodeKind takeNode(std::string_view& bytes, StructureBuilder& builder) {
  const uint32_t head = takeNumber(bytes);
  requireIntact(head % keyKindFactor <= static_cast<uint32_t>(NodeKind::Class) &&
                head / keyKindFactor <= static_cast<uint32_t>(KeyKind::Literal));
  const auto kind = static_cast<NodeKind>(head % keyKindFactor);
  const auto keyKind = static_cast<KeyKind>(head / keyKindFactor);
  const bool hasIndex = keyKind == KeyKind::Index;
  const auto index = static_cast<int32_t>(hasIndex ? takeNumber(bytes) : 0);
  const std::string keyText = hasIndex ? "" : takeText(bytes);
  builder.key({.kind = keyKind, .index = index, .text = keyText});
  if (kind == NodeKind::Leaf) {
    builder.leaf();
  } else if (kind == NodeKind::Class) {
    const std::string name = takeText(bytes);
    builder.openClass(name, takeText(bytes));
  } else {
    builder.open(kind);
  }
  return kind;
}

}  // namespace

std::string encodeStructure(const Structure& structure) {
  std::string out;
  for (NodeId node = 0; node < structure.nodeCount(); ++node) {
    const Key key = structure.key(node);
    appendLeb128(out, static_cast<uint32_t>(structure.kind(node)) +
                          (keyKindFactor * static_cast<uint32_t>(key.kind)));
    if (key.kind == KeyKind::Index) {
      appendLeb128(out, static_cast<uint32_t>(key.index));
    } else {
      writeText(out, key.text);
    }
    if (structure.kind(node) == NodeKind::Class) {
      writeText(out, structure.className(node));
      writeText(out, structure.staticData(node));
    }
    if (!structure.isLeaf(node)) appendLeb128(out, static_cast<uint32_t>(structure.arity(node)));
  }
  return out;
}

Structure decodeStructure(std::string_view bytes) {
  StructureBuilder builder;
  std::vector<uint32_t> awaited{1};  // The root, then the children that each open container lacks.
  while (awaited.back() > 0) {
    --awaited.back();
    if (takeNode(bytes, builder) != NodeKind::Leaf) awaited.push_back(takeNumber(bytes));
    for (; awaited.size() > 1 && awaited.back() == 0; awaited.pop_back()) builder.close();
  }
  requireIntact(bytes.empty());
  return builder.finish();
}

}  // namespace treejit
