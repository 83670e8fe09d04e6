#include "nest/path.h"

#include <algorithm>
#include <vector>

#include "base/text.h"
#include "nest/unicode.h"

namespace treejit {
namespace {

bool startsIdentifier(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') || letter == '_' ||
         letter == '$';
}

// Only ASCII names count: quoting the others is always right, and needs no Unicode tables.
bool isIdentifier(std::string_view text) {
  return !text.empty() && startsIdentifier(text.front()) &&
         std::ranges::all_of(text, [](char letter) {
           return startsIdentifier(letter) || (letter >= '0' && letter <= '9');
         });
}

bool needsEscape(char32_t codePoint) {
  const bool isControl = codePoint < 0x20 || (codePoint >= 0x7F && codePoint < 0xA0);
  const bool isSurrogate = codePoint >= 0xD800 && codePoint < 0xE000;
  return isControl || isSurrogate || codePoint == 0x2028 || codePoint == 0x2029;
}

std::string bareKey(Key key) { return key.kind == KeyKind::Index ? cat(key.index) : cat(key.text); }

// As in an object literal, or before the => of a Map's entry.
std::string keyText(NodeKind container, Key key) {
  const bool isBare = container != NodeKind::Map && isIdentifier(key.text);
  return key.kind != KeyKind::String || isBare ? bareKey(key) : quotedText(key.text);
}

std::vector<NodeId> nodesBelowRoot(const Structure& structure, NodeId node) {
  std::vector<NodeId> nodes;
  for (; node != 0; node = structure.parent(node)) nodes.push_back(node);
  std::ranges::reverse(nodes);
  return nodes;
}

std::string opening(const Structure& structure, NodeId node) {
  switch (structure.kind(node)) {
    case NodeKind::Leaf: return "*";
    case NodeKind::Array: return "[";
    case NodeKind::Map: return "Map {";
    case NodeKind::Class: {
      const std::string_view data = structure.staticData(node);
      return cat(structure.className(node), data == "undefined" ? "" : cat("(", data, ")"), " {");
    }
    default: return "{";
  }
}

}  // namespace

std::string quotedText(std::string_view text) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string out = "\"";
  while (!text.empty()) {
    const char32_t codePoint = takeCodePoint(text);
    if (codePoint == '\n') {
      out += "\\n";
    } else if (needsEscape(codePoint)) {
      out += "\\u";
      for (const unsigned shift : {12U, 8U, 4U, 0U}) out += digits[(codePoint >> shift) & 0xFU];
    } else {
      if (codePoint == '"' || codePoint == '\\') out += '\\';
      appendCodePoint(out, codePoint);
    }
  }
  return out + '"';
}

std::string stepText(NodeKind container, Key key) {
  if (container == NodeKind::Map) return cat(".get(", keyText(container, key), ")");
  if (key.kind == KeyKind::String && isIdentifier(key.text)) return cat(".", key.text);
  return cat("[", keyText(container, key), "]");
}

std::string pathText(const Structure& structure, NodeId node, std::string_view root) {
  std::string out(root);
  for (const NodeId step : nodesBelowRoot(structure, node)) {
    out += stepText(structure.kind(structure.parent(step)), structure.key(step));
  }
  if (root.empty() && out.starts_with('.')) out.erase(0, 1);
  return out;
}

std::string leafPath(const Structure& structure, int32_t leaf, std::string_view root) {
  return pathText(structure, structure.leafNode(leaf), root);
}

std::string joinedPath(const Structure& structure, NodeId node, std::string_view separator) {
  return join(nodesBelowRoot(structure, node), separator,
              [&](NodeId step) { return bareKey(structure.key(step)); });
}

std::string keyListText(const Structure& structure, NodeId node) {
  constexpr int shown = 8;
  std::string out = "{";
  int count = 0;
  for (NodeId child = node + 1; child < structure.end(node); child = structure.end(child)) {
    if (count > 0) out += ", ";
    if (count++ == shown) return cat(out, "and ", structure.arity(node) - shown, " more}");
    out += keyText(structure.kind(node), structure.key(child));
  }
  return out + "}";
}

std::string describeNode(const Structure& structure, NodeId node) {
  switch (structure.kind(node)) {
    case NodeKind::Leaf: return "a leaf";
    case NodeKind::Array: return cat("an array of length ", structure.arity(node));
    case NodeKind::Object: return "an object with keys " + keyListText(structure, node);
    case NodeKind::NullPrototypeObject:
      return "a null-prototype object with keys " + keyListText(structure, node);
    case NodeKind::Map: return "a Map with keys " + keyListText(structure, node);
    default: return cat("an instance of ", structure.className(node));
  }
}

std::string structureText(const Structure& structure, NodeId node, size_t maxLength) {
  std::string out;
  std::vector<NodeId> open;
  for (NodeId next = node; next < structure.end(node); ++next) {
    if (!open.empty()) {
      if (next != open.back() + 1) out += ", ";
      if (out.size() > maxLength) return out + "...";
      const NodeKind container = structure.kind(open.back());
      const Key key = structure.key(next);
      if (key.kind != KeyKind::Index) {
        out += cat(keyText(container, key), container == NodeKind::Map ? " => " : ": ");
      }
    }
    out += opening(structure, next);
    if (!structure.isLeaf(next)) open.push_back(next);
    for (; !open.empty() && structure.end(open.back()) == next + 1; open.pop_back()) {
      out += structure.kind(open.back()) == NodeKind::Array ? ']' : '}';
    }
  }
  return out;
}

}  // namespace treejit
