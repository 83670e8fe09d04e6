#include "nest/serialize.h"

#include <vector>

#include "base/error.h"
#include "nest/unicode.h"

namespace treejit {
namespace {

constexpr uint32_t keyKindFactor = 8;

void writeNumber(std::string& out, uint32_t number) {
  for (; number >= 0x80; number >>= 7U) out += static_cast<char>(number | 0x80U);
  out += static_cast<char>(number);
}

void writeText(std::string& out, std::string_view text) {
  std::string codePoints;
  uint32_t count = 0;
  for (; !text.empty(); ++count) writeNumber(codePoints, takeCodePoint(text));
  writeNumber(out, count);
  out += codePoints;
}

void requireIntact(bool intact) {
  if (!intact) fail(ErrorKind::Format, "a stored structure is damaged. Save the file again.");
}

// Every number in a structure fits in four bytes of seven bits.
uint32_t takeNumber(std::string_view& bytes) {
  uint32_t number = 0;
  for (unsigned shift = 0;; shift += 7) {
    requireIntact(!bytes.empty() && shift < 28);
    const auto byte = static_cast<uint8_t>(bytes.front());
    bytes.remove_prefix(1);
    number |= (byte & 0x7FU) << shift;
    if (byte < 0x80) return number;
  }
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
    writeNumber(out, static_cast<uint32_t>(structure.kind(node)) +
                         (keyKindFactor * static_cast<uint32_t>(key.kind)));
    if (key.kind == KeyKind::Index) {
      writeNumber(out, static_cast<uint32_t>(key.index));
    } else {
      writeText(out, key.text);
    }
    if (structure.kind(node) == NodeKind::Class) {
      writeText(out, structure.className(node));
      writeText(out, structure.staticData(node));
    }
    if (!structure.isLeaf(node)) writeNumber(out, static_cast<uint32_t>(structure.arity(node)));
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
