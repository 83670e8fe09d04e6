// treejit-viewer: the inspector in a desktop window.
#include <GLFW/glfw3.h>

#include <cstdio>
#include <cstdlib>
#include <exception>
#include <filesystem>
#include <span>
#include <string_view>
#include <vector>

#include "base/text.h"
#include "formats/native/file_source.h"
#include "platform/window.h"
#include "run/run_panel.h"

namespace treejit::inspector {

// In the file that CMake makes of the fonts.
std::span<const unsigned char> embeddedFont(int index);

namespace {

constexpr const char* usage = R"(Usage: treejit-viewer [--light] [--transcript] [FILE...]

Shows captures, and JSON, JSON Lines, safetensors, .npy and .npz files. Files can also be dropped
on the window. Two or more can be compared. A saved function can be run, on random inputs or on
those in the other files.

  --light       Start in the light theme.
  --transcript  Print the window's text, with positions, whenever it changes.
)";

struct Options {
  bool isLight = false;
  bool printsTranscript = false;
  std::vector<const char*> files;
};

App& app() {
  static App instance;
  return instance;
}

RunPanel& runPanel() {
  static RunPanel instance(app(), glfwPostEmptyEvent);
  return instance;
}

void openPath(GLFWwindow* window, const char* path) {
  const std::string name = std::filesystem::path(path).filename().string();
  try {
    app().open(std::make_shared<FileSource>(path), name);
    runPanel().offer(path);
    glfwSetWindowTitle(window, cat(name, " – treejit").c_str());
  } catch (const std::exception& error) {
    app().reportProblem(cat("Cannot open ", name), error.what());
  }
}

void run(const Options& options) {
  Window window("treejit", 1180, 740,
                [](ui::FontFile file) { return embeddedFont(static_cast<int>(file)); });
  glfwSwapInterval(1);
  glfwSetWindowSizeLimits(window.handle(), 480, 320, GLFW_DONT_CARE, GLFW_DONT_CARE);
  glfwSetDropCallback(window.handle(), [](GLFWwindow* handle, int count, const char** paths) {
    for (const char* path : std::span(paths, count)) openPath(handle, path);
  });
  ui::setTheme(!options.isLight);
  for (const char* path : options.files) openPath(window.handle(), path);

  std::string printed;
  while (glfwWindowShouldClose(window.handle()) == GLFW_FALSE) {
    runPanel().collect();
    float density = 1;
    glfwGetWindowContentScale(window.handle(), &density, nullptr);
    if (window.draw(app(), density)) {
      glfwPollEvents();
      continue;
    }
    if (options.printsTranscript && transcript() != printed) {
      printed = transcript();
      std::puts(printed.c_str());
      std::fflush(stdout);
    }
    glfwWaitEvents();
    window.wake();
  }
  // A run cannot be interrupted, and must not see the window and the statics go.
  if (runPanel().isBusy()) std::quick_exit(0);
}

}  // namespace
}  // namespace treejit::inspector

int main(int count, char** arguments) {
  using treejit::inspector::usage;
  treejit::inspector::Options options;
  for (const char* given : std::span(arguments, count).subspan(1)) {
    const std::string_view argument = given;
    if (argument == "--light") {
      options.isLight = true;
    } else if (argument == "--transcript") {
      options.printsTranscript = true;
    } else if (argument == "--help" || argument == "-h") {
      std::fputs(usage, stdout);
      return 0;
    } else if (argument.starts_with("--")) {
      std::fprintf(stderr, "treejit-viewer: unknown option %s\n\n%s", given, usage);
      return 2;
    } else {
      options.files.push_back(given);
    }
  }
  try {
    treejit::inspector::run(options);
  } catch (const std::exception& error) {
    std::fprintf(stderr,
                 "treejit-viewer: %s To read a file as text, use `npx treejit show FILE`.\n",
                 error.what());
    return 1;
  }
  return 0;
}
