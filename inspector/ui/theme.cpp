#include "ui/theme.h"

#include <algorithm>
#include <cmath>
#include <span>

namespace treejit::ui {
namespace {

constexpr Color rgb(unsigned hex) {
  return IM_COL32((hex >> 16) & 0xFF, (hex >> 8) & 0xFF, hex & 0xFF, 0xFF);
}

constexpr Theme dark{
    .isDark = true,
    .background = rgb(0x111318),
    .panel = rgb(0x171a21),
    .raised = rgb(0x20242e),
    .border = rgb(0x2a2f3b),
    .text = rgb(0xe8ebf1),
    .muted = rgb(0xa0a9ba),
    .faint = rgb(0x737d90),
    .accent = rgb(0x74abff),
    .good = rgb(0x5fd3a3),
    .warning = rgb(0xf2b862),
    .bad = rgb(0xf88591),
    .special = rgb(0xbc9dff),
    .categories = {rgb(0x74abff), rgb(0xf2b862), rgb(0x5fd3a3), rgb(0xbc9dff), rgb(0xf88591),
                   rgb(0x5ccfe6), rgb(0xbcd35f), rgb(0xee94d6)},
};

constexpr Theme light{
    .isDark = false,
    .background = rgb(0xffffff),
    .panel = rgb(0xf7f8fa),
    .raised = rgb(0xeceff4),
    .border = rgb(0xdde1e8),
    .text = rgb(0x151922),
    .muted = rgb(0x4d5667),
    .faint = rgb(0x767f90),
    .accent = rgb(0x1f62d6),
    .good = rgb(0x0b7d55),
    .warning = rgb(0xa65f00),
    .bad = rgb(0xc92f43),
    .special = rgb(0x7444d1),
    .categories = {rgb(0x1f62d6), rgb(0xc27300), rgb(0x0b8f61), rgb(0x7444d1), rgb(0xd43a4e),
                   rgb(0x0888a3), rgb(0x6c8500), rgb(0xb83c97)},
};

const Theme* current = &dark;

Color along(std::span<const Color> stops, float value) {
  const float position = std::clamp(value, 0.0F, 1.0F) * static_cast<float>(stops.size() - 1);
  const size_t stop = std::min(static_cast<size_t>(position), stops.size() - 2);
  return mix(stops[stop], stops[stop + 1], position - static_cast<float>(stop));
}

void styleImGui() {
  ImGuiStyle& style = ImGui::GetStyle();
  style.WindowPadding = {0, 0};
  style.WindowBorderSize = 0;
  style.ItemSpacing = {0, 0};
  style.PopupRounding = 6;
  style.ScrollbarSize = 10;
  style.ScrollbarRounding = 5;
  style.GrabMinSize = 24;
  const auto set = [&](ImGuiCol slot, Color color) {
    style.Colors[slot] = ImGui::ColorConvertU32ToFloat4(color);
  };
  set(ImGuiCol_WindowBg, current->background);
  set(ImGuiCol_PopupBg, current->panel);
  set(ImGuiCol_Border, current->border);
  set(ImGuiCol_Text, current->text);
  set(ImGuiCol_TextSelectedBg, withAlpha(current->accent, 0.35F));
  set(ImGuiCol_FrameBg, 0);
  set(ImGuiCol_ScrollbarBg, 0);
  set(ImGuiCol_ScrollbarGrab, withAlpha(current->faint, 0.4F));
  set(ImGuiCol_ScrollbarGrabHovered, withAlpha(current->faint, 0.7F));
  set(ImGuiCol_ScrollbarGrabActive, current->faint);
}

}  // namespace

const Theme& theme() { return *current; }

void setTheme(bool isDark) {
  current = isDark ? &dark : &light;
  styleImGui();
}

Color withAlpha(Color color, float alpha) {
  return (color & ~IM_COL32_A_MASK) | (static_cast<Color>(alpha * 255) << IM_COL32_A_SHIFT);
}

Color mix(Color from, Color to, float share) {
  const auto weight = static_cast<Color>(share * 256);
  Color mixed = 0;
  for (int shift = 0; shift < 32; shift += 8) {
    const Color sum =
        (((from >> shift) & 0xFF) * (256 - weight)) + (((to >> shift) & 0xFF) * weight);
    mixed |= (sum >> 8) << shift;
  }
  return mixed;
}

Color categoryColor(int index) {
  return current->categories[static_cast<size_t>(index) % current->categories.size()];
}

Color sequentialColor(float value) {
  static constexpr std::array onDark{rgb(0x1b202b), rgb(0x2a5a9e), rgb(0x58a6f0), rgb(0xd2ebff)};
  static constexpr std::array onLight{rgb(0xf1f4f9), rgb(0x9cc6f2), rgb(0x3579d4), rgb(0x12336e)};
  return along(current->isDark ? onDark : onLight, value);
}

Color divergingColor(float value) {
  static constexpr std::array onDark{rgb(0x1b202b), rgb(0x96582a), rgb(0xec9a43), rgb(0xffe3b8)};
  static constexpr std::array onLight{rgb(0xf1f4f9), rgb(0xf7c896), rgb(0xdd7a26), rgb(0x7a3608)};
  return value >= 0 ? sequentialColor(value) : along(current->isDark ? onDark : onLight, -value);
}

}  // namespace treejit::ui
