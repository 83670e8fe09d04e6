// Dear ImGui's compile-time settings.
#pragma once

#define IMGUI_DEFINE_MATH_OPERATORS
#define IMGUI_DISABLE_DEBUG_TOOLS
#define IMGUI_DISABLE_DEMO_WINDOWS
#define IMGUI_DISABLE_FILE_FUNCTIONS
#define IMGUI_DISABLE_OBSOLETE_FUNCTIONS
// It would bring in all of immintrin.h for one square root.
#define IMGUI_DISABLE_SSE
// Emoji lie beyond 16 bits.
#define IMGUI_USE_WCHAR32
// A heat map has more than 65,536 vertices, and WebGL cannot offset 16-bit indices.
#define ImDrawIdx unsigned int
