// The colours of the light and the dark theme.
#pragma once

#include <imgui.h>

#include <array>

namespace treejit::ui {

using Color = ImU32;

struct Theme {
  bool isDark;
  Color background;
  Color panel;
  Color raised;
  Color border;
  Color text;
  Color muted;
  Color faint;
  Color accent;
  Color good;
  Color warning;
  Color bad;
  Color special;
  std::array<Color, 8> categories;
};

const Theme& theme();
// Also styles ImGui's own widgets.
void setTheme(bool isDark);

Color withAlpha(Color color, float alpha);
Color mix(Color from, Color to, float share);
// A colour that differs from those of nearby indices.
Color categoryColor(int index);
// For values from 0 to 1, and from -1 to 1. Both stay clear of the colours that mark NaN and
// infinities, and can be read without telling red from green.
Color sequentialColor(float value);
Color divergingColor(float value);

}  // namespace treejit::ui
