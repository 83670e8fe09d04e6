// A GLFW window with Dear ImGui in it, for both builds. There is one per process or module.
#pragma once

#include <string>

#include "panels/app.h"

struct GLFWwindow;

namespace treejit::inspector {

class Window {
 public:
  // The size is in logical pixels. Throws a Device error if there is no display or no OpenGL.
  Window(const char* title, int width, int height, ui::FontSource fonts);
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;
  ~Window();

  [[nodiscard]] GLFWwindow* handle() const { return handle_; }
  // Draws a frame at `density` device pixels per logical one. Returns whether another is needed
  // even if no event comes, so that nothing is drawn while idle.
  bool draw(App& app, float density);
  // To be called after a change that did not come through GLFW's input.
  void wake() { framesOwed_ = settlingFrames; }

 private:
  // ImGui takes this long to settle: a click, the layout that it changes, then a scroll position.
  static constexpr int settlingFrames = 3;

  GLFWwindow* handle_ = nullptr;
  ui::FontSource fonts_;
  // GLFW's units of position per logical pixel.
  double pointerScale_ = 1;
  int framesOwed_ = settlingFrames;
};

// The last frame's text, a line for each piece: its centre's x and y, and itself, between tabs.
std::string transcript();

}  // namespace treejit::inspector
