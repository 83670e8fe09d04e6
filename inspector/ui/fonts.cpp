#include "ui/fonts.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <set>
#include <vector>

#include "nest/unicode.h"

namespace treejit::ui {
namespace {

struct Face {
  FontFile file;
  float lineHeight;
};

// By Font.
constexpr std::array<Face, 5> faces{{{FontFile::Sans, 18},
                                     {FontFile::Bold, 18},
                                     {FontFile::Sans, 16},
                                     {FontFile::Mono, 16},
                                     {FontFile::Bold, 24}}};
constexpr std::array fallbacks{FontFile::Symbols, FontFile::Cjk, FontFile::Emoji};
// Bounds the texture. Past it, the atlas starts again from what is on screen.
constexpr size_t maxGlyphs = 1500;

struct Atlas {
  std::array<ImFont*, faces.size()> fonts{};
  std::set<char32_t> built;
  std::set<char32_t> wanted;
  size_t fallbackCount = 0;
  float density = 0;
  bool isStale = true;
};

Atlas& atlas() {
  static Atlas instance;
  return instance;
}

bool isPrintableAscii(char32_t code) { return code >= ' ' && code <= '~'; }

bool hasGlyph(char32_t code) {
  return std::ranges::all_of(atlas().fonts,
                             [&](ImFont* font) { return font->FindGlyphNoFallback(code); });
}

ImFont* addFile(std::span<const unsigned char> bytes, ImFontConfig config) {
  ImFontAtlas& target = *ImGui::GetIO().Fonts;
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): ImGui only reads it.
  config.FontData = const_cast<unsigned char*>(bytes.data());
  config.FontDataSize = static_cast<int>(bytes.size());
  ImFont* font = target.AddFont(&config);
  // Said beforehand, this would make ImGui copy megabytes.
  target.ConfigData.back().FontDataOwnedByAtlas = false;
  return font;
}

ImFont* addFace(Face face, FontSource source, const ImWchar* ranges) {
  ImFontConfig config;
  config.SizePixels = face.lineHeight;
  config.GlyphRanges = ranges;
  config.RasterizerDensity = atlas().density;
  config.RasterizerMultiply = 1.15F;
  config.OversampleH = atlas().density < 2 ? 3 : 1;
  ImFont* font = addFile(source(face.file), config);
  config.MergeMode = true;
  // The fallbacks have less space between lines, and so would look larger.
  config.SizePixels = face.lineHeight * 0.9F;
  for (const FontFile file : std::span(fallbacks).first(atlas().fallbackCount)) {
    if (const auto bytes = source(file); !bytes.empty()) addFile(bytes, config);
  }
  return font;
}

// The CJK font gives Hangul too small an advance, so its syllables would overlap.
void widenNarrowGlyphs(ImFont& font) {
  for (ImFontGlyph& glyph : font.Glyphs) {
    if (glyph.Codepoint >= 0x3000) glyph.AdvanceX = std::max(glyph.AdvanceX, glyph.X1);
  }
  font.BuildLookupTable();
}

void build(FontSource source) {
  // ImGui keeps a pointer to these.
  static std::vector<ImWchar> ranges;
  ranges = {' ', '~', U'…', U'…', U'\uFFFD', U'\uFFFD'};
  for (const char32_t code : atlas().built) ranges.insert(ranges.end(), {code, code});
  ranges.push_back(0);
  ImGui::GetIO().Fonts->Clear();
  for (size_t index = 0; index < faces.size(); ++index) {
    atlas().fonts[index] = addFace(faces[index], source, ranges.data());
  }
  ImGui::GetIO().Fonts->Build();
  for (ImFont* font : atlas().fonts) widenNarrowGlyphs(*font);
}

bool isInvisible(char32_t code) {
  return code <= 0xA0 || code == 0xAD || code == 0xFEFF || (code >= 0x200B && code <= 0x200F) ||
         (code >= 0x2028 && code <= 0x202E) || (code >= 0xD800 && code <= 0xDFFF);
}

bool canDraw(char32_t code) {
  if (isPrintableAscii(code)) return true;
  if (isInvisible(code)) return false;
  if (atlas().built.contains(code)) return hasGlyph(code);
  if (atlas().wanted.size() < maxGlyphs) atlas().wanted.insert(code);
  atlas().isStale = true;
  return true;
}

}  // namespace

bool updateFonts(FontSource source, float density) {
  Atlas& state = atlas();
  if (!state.isStale && state.density == density) return false;
  state.isStale = false;
  state.density = density;
  if (state.built.size() > 2 * maxGlyphs) state.built.clear();
  state.built.merge(state.wanted);
  state.wanted.clear();
  build(source);
  while (state.fallbackCount < fallbacks.size() && !std::ranges::all_of(state.built, hasGlyph)) {
    if (source(fallbacks[state.fallbackCount]).empty()) break;
    ++state.fallbackCount;
    build(source);
  }
  return true;
}

void invalidateFonts() { atlas().isStale = true; }
bool fontsAreStale() { return atlas().isStale; }
ImFont* imguiFont(Font font) { return atlas().fonts[static_cast<size_t>(font)]; }

std::string_view legible(std::string_view text, std::string& storage) {
  if (std::ranges::all_of(text, isPrintableAscii)) return text;
  storage.clear();
  while (!text.empty()) {
    const char32_t code = takeCodePoint(text);
    if (canDraw(code)) {
      appendCodePoint(storage, code);
    } else if (code == '\n' || code == '\t') {
      storage += code == '\n' ? "\\n" : "\\t";
    } else {
      std::array<char, 16> escape{};
      std::snprintf(escape.data(), escape.size(), "\\u{%X}", static_cast<unsigned>(code));
      storage += escape.data();
    }
  }
  return storage;
}

}  // namespace treejit::ui
