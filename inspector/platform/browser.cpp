// The inspector on a canvas. web/inspector/viewer/ makes the elements and asks for frames.
#include <GLFW/glfw3.h>
#include <emscripten.h>
#include <emscripten/bind.h>

#include <array>
#include <optional>
#include <string>
#include <utility>

#include "bindings/formats/host_source.h"
#include "platform/window.h"

// Emscripten's GLFW takes every key of the page, rounds wheel movements and cannot read a dropped
// file here. This leaves it the pointer, and gives the page its handlers for keys.
// clang-format off
EM_JS(void, confineGlfw, (), {
  window.removeEventListener('keydown', GLFW.onKeydown, true);
  window.removeEventListener('keypress', GLFW.onKeyPress, true);
  window.removeEventListener('keyup', GLFW.onKeyup, true);
  window.removeEventListener('blur', GLFW.onBlur, true);
  Module.canvas.removeEventListener('wheel', GLFW.onMouseWheel, true);
  Module.canvas.removeEventListener('mousewheel', GLFW.onMouseWheel, true);
  Module.canvas.removeEventListener('drop', GLFW.onDrop, true);
  Module.changeKey = GLFW.onKeyChanged;
  Module.releaseKeys = GLFW.onBlur;
});
// clang-format on

namespace treejit::inspector {
namespace {

using emscripten::val;

struct Session {
  // `Host` in web/inspector/viewer/module.ts.
  val host;
  App app;
  std::optional<Window> window;
  std::array<std::string, 6> fonts;
  std::string pasted;
};

Session& session() {
  static Session instance;
  return instance;
}

std::span<const unsigned char> fontBytes(ui::FontFile file) {
  const std::string& bytes = session().fonts[static_cast<size_t>(file)];
  if (bytes.empty()) session().host.call<void>("loadFont", static_cast<int>(file));
  return {reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size()};
}

void addFont(int file, std::string bytes) {
  session().fonts.at(file) = std::move(bytes);
  ui::invalidateFonts();
}

std::function<void()> command(const char* name) {
  if (session().host[name].isUndefined()) return nullptr;
  return [name] { session().host.call<void>(name); };
}

void start(val host) {
  session().host = std::move(host);
  session().window.emplace("treejit", 1, 1, fontBytes);
  confineGlfw();
  session().app.chooseFile = command("chooseFile");
  session().app.saveCapture = command("saveCapture");
  session().app.close = command("close");
  ImGuiIO& io = ImGui::GetIO();
  io.ConfigMacOSXBehaviors = session().host["isApple"].as<bool>();
  io.SetClipboardTextFn = [](void*, const char* text) {
    session().host.call<void>("copy", std::string(text));
  };
  // A page sees the clipboard only in a paste event, which comes before the frame that asks.
  io.GetClipboardTextFn = [](void*) { return session().pasted.c_str(); };
}

void stop() { session().window.reset(); }

void resize(int width, int height) { glfwSetWindowSize(session().window->handle(), width, height); }

bool draw(float density, bool hasChanged) {
  if (hasChanged) session().window->wake();
  return session().window->draw(session().app, density);
}

std::string cursor() {
  switch (ImGui::GetMouseCursor()) {
    case ImGuiMouseCursor_TextInput: return "text";
    case ImGuiMouseCursor_ResizeEW: return "col-resize";
    case ImGuiMouseCursor_ResizeNS: return "row-resize";
    case ImGuiMouseCursor_Hand: return "pointer";
    default: return "default";
  }
}

void type(const std::string& text) { ImGui::GetIO().AddInputCharactersUTF8(text.c_str()); }
void offerPaste(std::string text) { session().pasted = std::move(text); }
void scroll(float x, float y) { ImGui::GetIO().AddMouseWheelEvent(x, y); }

void open(const val& bytes, const std::string& name) {
  session().app.open(std::make_shared<HostSource>(bytes), name);
}

bool replaceValues(const val& bytes) {
  return session().app.replaceValues(std::make_shared<HostSource>(bytes));
}
void update(const std::string& activity) { session().app.update(activity); }
void showPanel(int panel) { session().app.show(static_cast<App::Panel>(panel)); }

void reportProblem(std::string title, std::string message) {
  session().app.reportProblem(std::move(title), std::move(message));
}

}  // namespace

EMSCRIPTEN_BINDINGS(inspector) {
  using emscripten::function;
  function("addFont", &addFont);
  function("start", &start);
  function("stop", &stop);
  function("resize", &resize);
  function("draw", &draw);
  function("cursor", &cursor);
  function("transcript", &transcript);
  function("type", &type);
  function("offerPaste", &offerPaste);
  function("scroll", &scroll);
  function("setTheme", &ui::setTheme);
  function("isDark", +[] { return ui::theme().isDark; });
  function("open", &open);
  function("replaceValues", &replaceValues);
  function("update", &update);
  function("showPanel", &showPanel);
  function("reportProblem", &reportProblem);
}

}  // namespace treejit::inspector
