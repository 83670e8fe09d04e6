#include "platform/window.h"

#include <GLFW/glfw3.h>
#include <imgui_impl_glfw.h>
#include <imgui_impl_opengl3.h>
#include <imgui_internal.h>

#include <utility>

#include "base/error.h"

namespace treejit::inspector {
namespace {

// A held key repeats without any further event.
bool isKeyHeld() {
  for (int key = ImGuiKey_Tab; key <= ImGuiKey_Escape; ++key) {
    if (ImGui::IsKeyDown(static_cast<ImGuiKey>(key))) return true;
  }
  return false;
}

}  // namespace

Window::Window(const char* title, int width, int height, ui::FontSource fonts) : fonts_(fonts) {
  if (glfwInit() == GLFW_FALSE) fail(ErrorKind::Device, "There is no display to open a window on.");
#ifndef __EMSCRIPTEN__
  glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
  glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 2);
  glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
  glfwWindowHint(GLFW_OPENGL_FORWARD_COMPAT, GLFW_TRUE);
  glfwWindowHint(GLFW_SCALE_TO_MONITOR, GLFW_TRUE);
#endif
  for (const int unused : {GLFW_ALPHA_BITS, GLFW_DEPTH_BITS, GLFW_STENCIL_BITS})
    glfwWindowHint(unused, 0);
  handle_ = glfwCreateWindow(width, height, title, nullptr, nullptr);
  if (handle_ == nullptr) {
    glfwTerminate();
    fail(ErrorKind::Device, "The inspector needs OpenGL 3.2, or in a browser WebGL 2.");
  }
  glfwMakeContextCurrent(handle_);

  ImGui::CreateContext();
  ImGui::GetIO().IniFilename = nullptr;
  ImGui::GetIO().ConfigInputTextCursorBlink = false;
  ui::setTheme(true);
  ImGui_ImplGlfw_InitForOpenGL(handle_, true);
  ImGui_ImplOpenGL3_Init();
  glfwSetWindowUserPointer(handle_, this);
  glfwSetCursorPosCallback(handle_, [](GLFWwindow* handle, double x, double y) {
    const double scale = static_cast<Window*>(glfwGetWindowUserPointer(handle))->pointerScale_;
    ImGui_ImplGlfw_CursorPosCallback(handle, x / scale, y / scale);
  });
  // Otherwise the back end polls for a position of its own, which is not scaled.
  ImGui_ImplGlfw_CursorEnterCallback(handle_, GLFW_TRUE);
}

Window::~Window() {
  ImGui_ImplOpenGL3_Shutdown();
  ImGui_ImplGlfw_Shutdown();
  ImGui::DestroyContext();
  glfwDestroyWindow(handle_);
  glfwTerminate();
}

bool Window::draw(App& app, float density) {
  const bool fontsChanged = ui::updateFonts(fonts_, density);
  ImGui_ImplOpenGL3_NewFrame();
  if (fontsChanged) {
    ImGui_ImplOpenGL3_DestroyFontsTexture();
    ImGui_ImplOpenGL3_CreateFontsTexture();
  }
  if (!ImGui::GetCurrentContext()->InputEventsQueue.empty()) wake();
  ImGui_ImplGlfw_NewFrame();

  // The panels work in logical pixels, whatever GLFW's units are on this system.
  ImGuiIO& io = ImGui::GetIO();
  const ImVec2 pixels = io.DisplaySize * io.DisplayFramebufferScale;
  pointerScale_ = density / io.DisplayFramebufferScale.x;
  io.DisplaySize = pixels / density;
  io.DisplayFramebufferScale = {density, density};

  ImGui::NewFrame();
  app.frame();
  if (std::exchange(ui::anotherFrameIsWanted(), false)) wake();
  ImGui::Render();
  ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
  glfwSwapBuffers(handle_);
  if (framesOwed_ > 0) --framesOwed_;
  return framesOwed_ > 0 || ui::fontsAreStale() || isKeyHeld();
}

std::string transcript() {
  std::string lines;
  for (const auto& [text, area] : ui::screenText()) {
    lines += cat(static_cast<int>(area.center().x), "\t", static_cast<int>(area.center().y), "\t",
                 text, "\n");
  }
  return lines;
}

}  // namespace treejit::inspector
