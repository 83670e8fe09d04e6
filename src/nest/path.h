// Places in a structure, and structures themselves, as JavaScript spells them.
#pragma once

#include <string>
#include <string_view>

#include "nest/structure.h"

namespace treejit {

// A JavaScript string literal, in double quotes.
std::string quotedText(std::string_view text);

// One step down from a container: [1], .w, ["odd key"], .get("a") or .get(1).
std::string stepText(NodeKind container, Key key);

// With root "args": args[0].layers[1].w. With an empty root there is no leading dot.
std::string pathText(const Structure& structure, NodeId node, std::string_view root);
std::string leafPath(const Structure& structure, int32_t leaf, std::string_view root);

// The bare keys from the root down: layers/1/w.
std::string joinedPath(const Structure& structure, NodeId node, std::string_view separator = "/");

// A container's first keys: {w, b}.
std::string keyListText(const Structure& structure, NodeId node);

// One node in a few words: "a leaf", "an array of length 2", "an object with keys {w, b}".
std::string describeNode(const Structure& structure, NodeId node);

// A subtree with * for its leaves: {layers: [{b: *, w: *}]}. It ends in "..." once it is too long.
std::string structureText(const Structure& structure, NodeId node = 0, size_t maxLength = 2000);

}  // namespace treejit
