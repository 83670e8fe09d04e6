// The glyph atlas. It holds ASCII and whatever else has been drawn, at the screen's density, and
// asks for a fallback font only once some text needs it.
#pragma once

#include <imgui.h>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace treejit::ui {

enum class Font : uint8_t { Body, Strong, Small, Mono, Title };

// The last three are fallbacks. tools/inspector/sources.js names the files.
enum class FontFile : uint8_t { Sans, Bold, Mono, Symbols, Cjk, Emoji };

// Gives bytes that stay valid. It may give none for a fallback that it is still loading, and then
// calls `invalidateFonts` once it has.
using FontSource = std::span<const unsigned char> (*)(FontFile file);

// Call between frames. Returns whether the atlas changed, and so needs uploading.
bool updateFonts(FontSource source, float density);
void invalidateFonts();
bool fontsAreStale();

ImFont* imguiFont(Font font);

// The text as it can be drawn: a control character, or one that no font has, becomes a JavaScript
// escape, so that different keys never look alike. The result may point into `storage`.
std::string_view legible(std::string_view text, std::string& storage);

}  // namespace treejit::ui
